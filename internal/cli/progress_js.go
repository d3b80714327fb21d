package cli

// progress is the function that was given to Run, since a browser has no terminal for a bar.
type progress func(cells int64)

func (progress) clear() {}

func (a *app) progress() func(cells int64) { return a.bar }
