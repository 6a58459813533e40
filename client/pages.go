package client

import (
	"context"
	"iter"
	"reflect"

	"github.com/moot/moot/contracts"
)

// All gives the items of a list, and fetches each page when it is needed. It
// starts at the input's After, and the input's Limit is the size of a page. An
// error is the last thing that it yields.
func All[In, Item any](ctx context.Context, c *Client, op contracts.Op[In, contracts.Page[Item]], in In) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		in := in // each range over the sequence starts from the beginning
		for {
			page, err := Do(ctx, c, op, in)
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			reflect.ValueOf(&in).Elem().FieldByName("After").SetString(page.Next)
		}
	}
}
