package certificate

import (
	"iter"
	"slices"
)

// object is a JSON object that is being read, with the keys that it has had so far.
type object struct {
	d    *decoder
	what string // such as "a step"
	at   int
	seen []member // few, since an unknown key fails at once
}

type member struct {
	key string
	at  int
}

func (d *decoder) object(what string) *object {
	if at, first := d.peek(); first != '{' {
		d.expected(at, what+" in braces")
	}
	return &object{d: d, what: what, at: d.open('{', what)}
}

// keys yields each key. The caller reads its value, or calls unknown.
func (o *object) keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for o.d.more() {
			key, at := o.d.string("a key")
			if o.has(key) {
				o.d.fail(at, "the key %q appears twice; keep one", key)
			}
			if o.seen == nil {
				o.seen = make([]member, 0, 4) // as many as most objects have
			}
			o.seen = append(o.seen, member{key, at})
			if !yield(key) {
				return
			}
		}
	}
}

func (o *object) has(key string) bool {
	return slices.ContainsFunc(o.seen, func(m member) bool { return m.key == key })
}

// unknown fails at the latest key.
func (o *object) unknown() {
	m := o.seen[len(o.seen)-1]
	o.d.fail(m.at, "%s has no key %.40q", o.what, m.key)
}

// need fails unless the object had all the keys.
func (o *object) need(keys ...string) {
	for _, key := range keys {
		if !o.has(key) {
			o.d.fail(o.at, "%s needs the key %q", o.what, key)
		}
	}
}

// only fails if the object, which turned out to be of the given kind, had a key that is in neither list.
func (o *object) only(kind string, common, own []string) {
	for _, m := range o.seen {
		if !slices.Contains(common, m.key) && !slices.Contains(own, m.key) {
			o.d.fail(m.at, "%s of the kind %q has no key %q", o.what, kind, m.key)
		}
	}
}
