package check_test

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// change is one way to corrupt a value. It copies what it changes, since certificates share their parts.
type change struct {
	field string // the innermost field of package proof that it touches, such as "Drop.Average"
	value func() reflect.Value
}

var proofPackage = reflect.TypeFor[proof.Step]().PkgPath()

// changes lists corruptions of every part of v, which lies in the given field.
func changes(v reflect.Value, field string) (list []change) {
	become := func(values ...any) []change {
		for _, other := range values {
			list = append(list, change{field, func() reflect.Value { return reflect.ValueOf(other).Convert(v.Type()) }})
		}
		return list
	}
	switch x := v.Interface().(type) {
	case rat.Rat:
		return become(x.Add(speck), x.Sub(rat.One))
	case linear.Form:
		return become(formChanges(x)...)
	case proof.CaseKind:
		return become(proof.Empty, proof.ByLaws)
	case bool:
		return become(!x)
	}
	switch v.Kind() {
	case reflect.Int, reflect.Int8:
		return become(v.Int()+1, v.Int()-1)
	case reflect.Uint8:
		return become(v.Uint() ^ 1)
	case reflect.Pointer, reflect.Interface:
		return changesBehind(v, field)
	case reflect.Struct:
		return fieldChanges(v, field)
	case reflect.Slice, reflect.Array:
		return itemChanges(v, field)
	case reflect.Map:
		return entryChanges(v, field)
	}
	return nil
}

func formChanges(f linear.Form) []any {
	others := []any{f.Shift(speck), f.Shift(rat.Int(-1)), f.Neg()}
	if len(f.Terms) > 0 {
		first := linear.Variable(f.Terms[0].Var)
		others = append(others, f.AddScaled(speck, first), linear.Form{Terms: f.Terms[1:], Const: f.Const})
	}
	return others
}

func clone(v reflect.Value) reflect.Value {
	other := reflect.New(v.Type()).Elem()
	other.Set(v)
	if v.Kind() == reflect.Slice {
		other.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	}
	return other
}

// wrapped turns the changes of a part into changes of the whole, which put makes from a changed part.
func wrapped(parts []change, put func(part reflect.Value) reflect.Value) (list []change) {
	for _, c := range parts {
		list = append(list, change{c.field, func() reflect.Value { return put(c.value()) }})
	}
	return list
}

func changesBehind(v reflect.Value, field string) []change {
	if v.IsNil() {
		return nil
	}
	return wrapped(changes(v.Elem(), field), func(part reflect.Value) reflect.Value {
		if v.Kind() == reflect.Pointer {
			return clone(part).Addr()
		}
		return part
	})
}

func fieldChanges(v reflect.Value, field string) (list []change) {
	for i := range v.NumField() {
		member := v.Type().Field(i)
		if !member.IsExported() {
			continue
		}
		if v.Type().PkgPath() == proofPackage {
			field = v.Type().Name() + "." + member.Name
		}
		list = append(list, wrapped(changes(v.Field(i), field), func(part reflect.Value) reflect.Value {
			whole := clone(v)
			whole.Field(i).Set(part)
			return whole
		})...)
	}
	return list
}

func itemChanges(v reflect.Value, field string) (list []change) {
	if v.Kind() == reflect.Slice && v.Len() > 0 {
		list = append(list, change{field, func() reflect.Value { return v.Slice3(0, v.Len()-1, v.Len()-1) }})
	}
	for i := range v.Len() {
		list = append(list, wrapped(changes(v.Index(i), field), func(part reflect.Value) reflect.Value {
			whole := clone(v)
			whole.Index(i).Set(part)
			return whole
		})...)
	}
	return list
}

// entryChanges serves the maps of evidence, whose keys are all gates.
func entryChanges(v reflect.Value, field string) (list []change) {
	entries := map[int]reflect.Value{}
	for key, value := range v.Seq2() {
		entries[int(key.Int())] = value
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		put := func(part reflect.Value) reflect.Value {
			whole := reflect.MakeMap(v.Type())
			for other, value := range v.Seq2() {
				whole.SetMapIndex(other, value)
			}
			whole.SetMapIndex(reflect.ValueOf(key), part)
			return whole
		}
		list = append(list, change{field, func() reflect.Value { return put(reflect.Value{}) }}) // without the entry
		list = append(list, wrapped(changes(entries[key], field), put)...)
	}
	return list
}

// evidenceFields adds the names of all the fields of package proof that evidence of a type can hold, results aside.
func evidenceFields(t reflect.Type, names map[string]bool) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		evidenceFields(t.Elem(), names)
	case reflect.Struct:
		if t.PkgPath() != proofPackage || t == reflect.TypeFor[proof.Step]() {
			return
		}
		for member := range t.Fields() {
			if !member.Anonymous {
				names[t.Name()+"."+member.Name] = true
			}
			evidenceFields(member.Type, names)
		}
	}
}
