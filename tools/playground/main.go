// Command playground builds the playground, and serves it or writes it as a static site:
//
//	go run -C tools ./playground
//	go run -C tools ./playground -out ../dist/playground
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// site is the contents of the files, by name. They all stand in one folder.
type site map[string][]byte

func main() {
	log.SetFlags(0)
	address := flag.String("addr", "localhost:8080", "where to serve; port 0 takes any that is free")
	out := flag.String("out", "", "write the site to this folder, relative to tools, instead of serving it")
	flag.Parse()
	var err error
	switch {
	case flag.NArg() > 0:
		err = fmt.Errorf("%q is not a flag; give -addr HOST:PORT or -out DIR", flag.Arg(0))
	case *out != "":
		err = write(*out)
	default:
		err = serve(*address)
	}
	if err != nil {
		log.Fatal("playground: ", err)
	}
}

func write(folder string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	files, err := build()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			return err
		}
	}
	fmt.Println("Wrote the playground to", folder)
	return nil
}

func serve(address string) error {
	listener, err := net.Listen("tcp", address) // before the build, which takes a while
	if err != nil {
		return fmt.Errorf("%w; choose another address, as in -addr localhost:8081", err)
	}
	files, err := build()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	host, _, _ := net.SplitHostPort(address) // Listen has accepted it
	if host == "" {
		host = "localhost"
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	fmt.Printf("The playground is at http://%s/\n", net.JoinHostPort(host, port))
	return http.Serve(listener, files)
}

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = "index.html"
	}
	data, found := s[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
