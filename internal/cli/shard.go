package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

// registerShard adds --shard to a command. The library says which shards exist.
func (a *app) registerShard(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(once("K/N", "run each shard as a command of its own", a.setShard), "shard", usage)
}

func (a *app) setShard(text string) error {
	k, n, _ := strings.Cut(text, "/")
	index, badIndex := strconv.Atoi(strings.TrimSpace(k))
	count, badCount := strconv.Atoi(strings.TrimSpace(n))
	if badIndex != nil || badCount != nil || count < 1 {
		return errors.New("give K/N, such as 3/16 for the third of 16 shares; K counts from 1")
	}
	a.shard = hinge.Shard{Index: index, Count: count}
	return nil
}
