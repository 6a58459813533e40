package site

import (
	"errors"
	"strconv"

	"github.com/moot/moot/contracts"
)

// Absent reports the error of something that is denied or no longer kept. A page
// leaves such a part out.
func Absent(err error) bool {
	return errors.Is(err, contracts.ErrDenied) || errors.Is(err, contracts.ErrNotFound)
}

// UnlessAbsent drops an error that is [Absent].
func UnlessAbsent(err error) error {
	if Absent(err) {
		return nil
	}
	return err
}

// NumberOf reads the id of something that is numbered from 1. Any other text names
// nothing, and the error points to the page that has the list.
func NumberOf(noun, id, listPage string) (uint64, error) {
	number, err := strconv.ParseUint(id, 10, 64)
	if err != nil || number == 0 {
		return 0, contracts.ErrNotFound.Errorf("there is no %s %.40q: the page %s lists them", noun, id, listPage)
	}
	return number, nil
}
