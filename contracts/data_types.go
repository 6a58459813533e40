package contracts

import "slices"

// DataTypes is the label of an event, a knowledge item, a task or a ledger entry:
// the data types of the tables that it concerns. An account that allowed_types
// limits finds it only if it is allowed all of them. An empty label hides nothing.
type DataTypes []string

// AnyDataType stands in a label for a table without a data type, or for tables
// that are not known. No limited account is allowed it.
const AnyDataType = ""

// Within reports whether an account with these allowed_types may see what has the label.
func (d DataTypes) Within(allowedTypes []string) bool {
	return len(allowedTypes) == 0 || !slices.ContainsFunc(d, func(kind string) bool { return !slices.Contains(allowedTypes, kind) })
}

// With gives the label of what concerns both, sorted and without repeats.
func (d DataTypes) With(other DataTypes) DataTypes {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(d, other))))
}

// Reach gives the label of what may concern any table within some allowed_types.
// It is for moot's own packages, and promises nothing.
func Reach(allowedTypes []string) DataTypes {
	if len(allowedTypes) == 0 {
		return DataTypes{AnyDataType}
	}
	return DataTypes(allowedTypes).With(nil)
}

func (d *DataTypes) check() error {
	if *d = d.With(nil); len(*d) > maxNames {
		return ErrInvalid.Errorf("data_types has %d names: give at most %d", len(*d), maxNames)
	}
	for _, kind := range *d {
		if err := optionalName("a name in data_types", kind); err != nil {
			return err
		}
	}
	return nil
}
