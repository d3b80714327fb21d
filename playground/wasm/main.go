//go:build js

// Command wasm is the playground's side in Go: the hinge command itself, and what the page needs to draw its results.
//
// It gives JavaScript one function, hinge(request, progress, done). Requests and answers are JSON, and
// src/protocol.ts has their types. Files are those of the worker's own file system.
package main

import (
	"encoding/json"
	"fmt"
	"runtime/debug"
	"syscall/js"
)

// gcPercent trades memory for time, since the collector shares the one thread with the work.
const gcPercent = 300

func main() {
	debug.SetGCPercent(gcPercent)
	var s session
	js.Global().Set("hinge", js.FuncOf(func(_ js.Value, args []js.Value) any {
		request, progress, done := args[0].String(), args[1], args[2]
		s.progress = func(cells int64) { progress.Invoke(cells) }
		go func() { done.Invoke(string(s.answer(request))) }() // a function that JavaScript calls must not block
		return nil
	}))
	select {}
}

// answer returns {"value": ...} or {"error": message}.
func (s *session) answer(text string) (answer []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = failure(fmt.Errorf("a fault in hinge: %v", cause))
		}
	}()
	var r request
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return failure(err)
	}
	value, err := s.serve(r)
	if err != nil {
		return failure(err)
	}
	answer, err = json.Marshal(map[string]any{"value": value})
	if err != nil { // JSON has no infinity
		return failure(errBeyondFloats)
	}
	return answer
}

func failure(err error) []byte {
	answer, _ := json.Marshal(map[string]string{"error": err.Error()}) // a string always can be
	return answer
}
