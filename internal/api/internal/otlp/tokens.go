package otlp

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// within visits what stands between a bracket and its mate.
func (r *reader) within(opening, closing jsontext.Kind, what string, visit func() error) error {
	token, err := r.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != opening:
		return errors.New("it must be " + what)
	}
	for r.PeekKind() != closing {
		if err := visit(); err != nil {
			return err
		}
	}
	_, err = r.ReadToken()
	return err
}

func (r *reader) list(item func() error) error { return r.within('[', ']', "a list", item) }

// object calls member to read the value of each member.
func (r *reader) object(member func(name string) error) error {
	return r.within('{', '}', "an object", func() error {
		name, err := r.ReadToken()
		if err != nil {
			return err
		}
		return member(name.String())
	})
}

// only reads one member of an object, under any of its spellings.
func (r *reader) only(value func() error, spellings ...string) error {
	return r.object(func(name string) error {
		if slices.Contains(spellings, name) {
			return value()
		}
		return r.SkipValue()
	})
}

// scalar gives a string, or a number as it is written.
func (r *reader) scalar() (string, error) {
	token, err := r.ReadToken()
	switch kind := token.Kind(); {
	case err != nil || kind == 'n':
		return "", err
	case kind != '"' && kind != '0':
		return "", errors.New("it must be a string or a number")
	}
	return token.String(), nil
}

func (r *reader) text(into *string) (err error) {
	*into, err = r.scalar()
	return err
}
