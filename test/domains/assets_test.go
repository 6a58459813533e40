package domains_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestAssets(t *testing.T) {
	t.Parallel()
	node := start(t)

	t.Run("a formula holds where it fits, until a domain has its own", func(t *testing.T) {
		shop, library := newDomain(t, node, "shop"), newDomain(t, node, "library")
		shop.upload("orders", "", orders)
		library.upload("books", "", "title,pages\nEmma,300\nIvanhoe,500\n")
		shop.answers("total zorbles", "[]")
		shop.do("asset.adopt", `{"kind": "formula", "name": "zorbles", "text": "price times quantity"}`)
		shop.contains(fmt.Sprint(shop.answers("total zorbles", "[[140]]")), "asset/zorbles 1 approved", "adopted for all domains by owner")
		library.answers("total zorbles", "[]")

		id, _ := shop.ask("total zorbles")
		before := shop.do("question.get", `{"request_id": %q}`, id)
		shop.do("asset.adopt", `{"kind": "formula", "name": "zorbles", "text": "price plus quantity"}`)
		const outdated = "was changed or removed"
		if shop.contains(shop.do("question.get", `{"request_id": %q}`, id), outdated); strings.Contains(before, outdated) {
			t.Errorf("a fresh answer is %s", before)
		}
		shop.answers("total zorbles", "[[66]]")

		shop.do("concept.apply", `{"changes": [{"text": "zorbles is price minus quantity", "tier": "confirmed"}]}`)
		shop.answers("total zorbles", "[[54]]")
		shop.do("domain.reset", "{}")
		shop.do("domain.choose_carryover", `{"source": "latest"}`)
		shop.upload("orders", "", orders)
		shop.fate(contracts.ConceptKey("orders", "zorbles"), contracts.CarryoverRestored, "")
		shop.answers("total zorbles", "[[54]]")
	})

	t.Run("a prompt is added to the instructions that it is for", func(t *testing.T) {
		var sent atomic.Value
		model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent.Store(string(body))
			w.WriteHeader(http.StatusBadRequest)
		}))
		defer model.Close()
		u := newDomain(t, node, "modelled")
		u.upload("orders", "", orders)
		u.do("asset.adopt", `{"kind": "prompt", "name": "a", "text": "Prefer sums."}`)
		u.do("asset.adopt", `{"kind": "prompt", "name": "b", "text": "Write in verse.", "for": "wording"}`)
		u.do("llm.set_policy", `{"url": %q, "model": "m", "egress": "column_names", "monthly_cap": 5}`, model.URL)
		u.ask("gimme the whole shebang of price")
		if body := fmt.Sprint(sent.Load()); !strings.Contains(body, "Prefer sums.") || strings.Contains(body, "verse") {
			t.Errorf("the model got %s", body)
		}
	})
}
