package admin

import (
	"errors"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type gateView struct {
	contracts.OneGate
	// Form is the gate, or the one to begin with.
	Form contracts.Gate
}

func showGate(v *site.Visit) error {
	got, err := v.Client.GateGet(v.Context(), contracts.GetGate{})
	if err != nil {
		return err
	}
	page := gateView{got, contracts.Gate{Approvals: 1, Expires: contracts.Duration(contracts.DefaultGateExpiry)}}
	if got.Gate != nil {
		page.Form = *got.Gate
	}
	return site.Render(v, "gate", page)
}

func setGate(v *site.Visit) (err error) {
	if err := v.ParseForm(); err != nil {
		return err
	}
	in := contracts.SetGate{AllowSelf: v.Field("allow_self") == "true", Independent: v.Field("independent") == "true"}
	if in.Approvals, err = strconv.Atoi(v.Field("approvals")); err != nil || in.Approvals < 1 {
		return contracts.ErrInvalid.Errorf("approvals is no number of people: give 1 to %d", contracts.MaxGateApprovals)
	}
	if in.Expires, err = contracts.ParseDuration(strings.TrimSpace(v.Field("expires"))); err != nil || in.Expires <= 0 {
		return contracts.ErrInvalid.Errorf("the time for a request is no duration: write it as 30m, 24h or 7d")
	}
	_, err = v.Client.GateSet(v.Context(), in, v.Key())
	return changed(v, err)
}

func clearGate(v *site.Visit) error {
	_, err := v.Client.GateClear(v.Context(), contracts.Empty{}, v.Key())
	return changed(v, err)
}

// changed loads the page anew if the change waits for approval, which is
// neither a refusal nor done. The page then says so.
func changed(v *site.Visit, err error) error {
	switch {
	case errors.Is(err, contracts.ErrApprovalPending):
		return v.Done(v.Link("gate"))
	case err != nil:
		return err
	}
	return v.Done("")
}
