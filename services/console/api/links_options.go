package api

import (
	"fmt"
	"reflect"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// object is a JSON object with the members of T, and one for each of link.Options.
// It is a struct type, so that package json treats it as any other.
type object[T any] struct{ reflect.Type }

func objectOf[T any]() object[T] {
	fields := []reflect.StructField{{Name: "OwnJSON", Type: reflect.TypeFor[T](), Anonymous: true}}
	for i, o := range link.Options {
		tag := reflect.StructTag(fmt.Sprintf("json:%q", o.Name))
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Option", i), Type: reflect.TypeFor[any](), Tag: tag})
	}
	return object[T]{reflect.StructOf(fields)}
}

// build returns a pointer to a new object, and to the T within it.
func (o object[T]) build(member func(i int) any) (whole any, own *T) {
	v := reflect.New(o.Type)
	for i := range link.Options {
		*v.Elem().Field(1 + i).Addr().Interface().(*any) = member(i)
	}
	return v.Interface(), v.Elem().Field(0).Addr().Interface().(*T)
}

// encodable returns the object for package json to write.
func (o object[T]) encodable(own T, s *link.Settings) any {
	whole, place := o.build(func(i int) any {
		if option := link.Options[i]; option.Object {
			return link.RawJSON(*option.Of(s).(*string))
		}
		return shownOption(link.Options[i].Of(s))
	})
	*place = own
	return whole
}

func shownOption(option any) any {
	switch option := option.(type) {
	case *link.URL:
		return orNull(*option)
	case *link.Limit:
		return orNull(*option)
	case *link.Preview:
		return orNull(*option)
	case *link.Time:
		return (*Time)(option)
	case *link.Status:
		return option.Code()
	}
	if v := reflect.ValueOf(option).Elem(); v.Kind() == reflect.Slice && v.IsNil() {
		return [0]any{}
	}
	return option
}

func (o object[T]) decode(data []byte) (own T, s link.Settings, err error) {
	inputs := make([]any, len(link.Options))
	whole, place := o.build(func(i int) any {
		if inputs[i] = inputFor(link.Options[i].Of(&s)); link.Options[i].Object {
			inputs[i] = (*objectText)(inputs[i].(*string))
		}
		return inputs[i]
	})
	if err := decodeJSON(data, whole); err != nil {
		return own, s, err
	}
	if err := s.CheckCounts(); err != nil { // before a batch keeps many such lists
		return own, s, err
	}
	for i, option := range link.Options {
		if err := takeInput(option.Name, option.Of(&s), inputs[i]); err != nil {
			return own, s, err
		}
	}
	return *place, s, nil
}

// objectText takes any JSON value as its text, for the rules of links to judge.
type objectText string

func (t *objectText) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*t = objectText(data)
	}
	return nil
}

// inputFor returns where to decode an option. Inside, zero means none, but a
// caller who writes it may mean the opposite, so numbers are told from null.
func inputFor(option any) any {
	switch option.(type) {
	case *link.Time:
		return new(*string)
	case *link.Limit, *link.Status:
		return new(*int64)
	}
	return option
}

func takeInput(name string, option, input any) error {
	switch option := option.(type) {
	case *link.Time:
		ms, err := ParseTime(name, *input.(**string))
		*option = link.Time(ms)
		return err
	case *link.Limit:
		if n := *input.(**int64); n != nil {
			if *option = link.Limit(*n); *n == 0 {
				return problem.Field(name, "invalid_option", "must be at least 1, or null for no limit")
			}
		}
	case *link.Status:
		if n := *input.(**int64); n != nil {
			if *option = link.Status(*n); *n < 300 || *n > 399 {
				*option = -1 // refused with the others, and safe to send by RPC
			}
		}
	}
	return nil
}
