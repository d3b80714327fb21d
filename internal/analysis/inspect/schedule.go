package inspect

import (
	"context"
	"slices"
	"time"

	"github.com/hinge-relu/hinge/internal/fault"
)

// A search is work that may take a time exponential in the size of the function. It gives the same
// result whether or not an earlier call was cut short, so no fact depends on the speed of the machine.
type search struct {
	run     func(ctx context.Context) error
	resumes func() bool    // nil, or whether the next run goes on where the last was cut short
	weight  func() float64 // with resumes: its share of the longest turn
}

const (
	// firstTurn is how long a search may run before the others get their turn. That much is lost for
	// each search that takes longer, so it is kept to what a person hardly notices.
	firstTurn = 500 * time.Millisecond
	unlimited = time.Duration(0)
)

// findFacts fills in the profiles of some inspectors, such that no cheap fact waits for an expensive one.
func findFacts(inspectors ...*inspector) error {
	for _, in := range inspectors {
		if err := in.findCheapFacts(); err != nil {
			return err
		}
		in.planSearches()
	}
	for _, turn := range []time.Duration{firstTurn, unlimited} {
		if err := alternate(inspectors); err != nil {
			return err
		}
		for _, in := range inspectors {
			if err := in.advance(turn, len(inspectors) == 1); err != nil {
				return err
			}
		}
	}
	for _, in := range inspectors {
		if in.tooLarge != nil {
			return in.tooLarge
		}
	}
	return nil
}

// alternate gives turns to the searches that can resume, until those are done. Their proved bounds then
// all improve with the time allowed.
func alternate(inspectors []*inspector) error {
	const shortestTurn, longestTurn = 50 * time.Millisecond, 2 * time.Second
	resumes := func(s search) bool { return s.resumes != nil && s.resumes() }
	waiting := func(in *inspector) bool { return slices.ContainsFunc(in.searches, resumes) }
	for round := 1; slices.ContainsFunc(inspectors, waiting); round++ {
		stretch := 1 + float64(round)/20 // so that in the end a turn is long enough for any one step
		for _, in := range inspectors {
			var left []search
			for _, s := range in.searches {
				turn := float64(firstTurn) * float64(round)
				if resumes(s) {
					turn = max(float64(longestTurn)*s.weight(), float64(shortestTurn)) * stretch
				} else if round&(round-1) != 0 || round == 1 { // it starts afresh, so it gets a few long turns
					left = append(left, s)
					continue
				}
				done, err := in.attempt(s.run, time.Duration(turn))
				if err != nil {
					return err
				}
				if !done {
					left = append(left, s)
				}
			}
			in.searches = left
		}
	}
	return nil
}

func (in *inspector) planSearches() {
	var depths, extremes []search
	for o := range in.profiles {
		depths = append(depths, search{run: func(ctx context.Context) error { return in.findDepth(ctx, o) }})
		for _, sense := range senses {
			if !in.profiles[o].extreme(sense).Known {
				extremes = append(extremes, in.extremeSearch(o, sense))
			}
		}
	}
	if in.Listed() { // an extreme is then one linear program per cell
		in.searches = slices.Concat(extremes, depths)
	} else { // a few lines mostly show that one layer is not enough
		in.searches = slices.Concat(depths, extremes)
	}
}

// advance gives each search that is left a turn. Once all are done it visits the cells, which none of them exceeds
// in cost. If the inspector is alone, nothing waits for that visit.
func (in *inspector) advance(turn time.Duration, alone bool) error {
	if in.Listed() {
		turn = unlimited // the work grows no faster than the list, so a second start would be a waste
	}
	var left []search
	for _, s := range in.searches {
		done, err := in.attempt(s.run, turn)
		if err != nil {
			return err
		}
		if !done {
			left = append(left, s)
		}
	}
	in.searches = left
	if left != nil || in.surveyed {
		return nil
	}
	if alone {
		turn = unlimited
	}
	before := cloneProfiles(in.profiles)
	done, err := in.attempt(in.survey, turn)
	if !done && err == nil {
		copy(in.profiles, before) // which cells were seen is a matter of chance
	}
	in.surveyed = done
	return err
}

// attempt runs a search for one turn, and reports whether that was enough.
func (in *inspector) attempt(run func(ctx context.Context) error, turn time.Duration) (done bool, err error) {
	ctx := in.ctx
	if turn != unlimited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, turn)
		defer cancel()
	}
	err = run(ctx)
	if fault.KindOf(err) == fault.Timeout && in.ctx.Err() == nil {
		return false, nil
	}
	return true, in.unlessTooLarge(err)
}

func cloneProfiles(profiles []Profile) []Profile {
	profiles = slices.Clone(profiles)
	for o := range profiles {
		p := &profiles[o]
		p.Rises, p.Falls = slices.Clone(p.Rises), slices.Clone(p.Falls)
	}
	return profiles
}
