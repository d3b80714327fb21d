package source

// Handle holds a source without showing it. The library's Func embeds one, so that a program inside this module
// can get at the function behind a Func, while programs outside it cannot.
type Handle struct{ source *Source }

// NewHandle returns a handle on s.
func NewHandle(s *Source) Handle { return Handle{s} }

func (h Handle) held() *Source { return h.source }

// Behind returns the source of a value that embeds a Handle.
func Behind(holder interface{ held() *Source }) *Source { return holder.held() }
