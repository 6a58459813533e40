package admin

import (
	"cmp"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

func showSettings(v *site.Visit) error {
	got, err := v.Client.DomainGet(v.Context(), contracts.GetDomain{})
	if err != nil {
		return err
	}
	return site.Render(v, "settings", got.Domain)
}

func showContracts(v *site.Visit) error {
	page, err := v.Client.ContractList(v.Context(), contracts.ListContracts{After: v.Query("after")})
	if err != nil {
		return err
	}
	return site.Render(v, "contracts", page)
}

func showContract(v *site.Visit) error {
	version, err := strconv.Atoi(cmp.Or(v.Query("version"), "0"))
	if err != nil {
		return contracts.ErrInvalid.Errorf("the version in the address is no number: open the contract from the list")
	}
	got, err := v.Client.ContractGet(v.Context(), contracts.GetContract{Kind: contracts.ContractKind(v.Query("kind")), Name: v.Query("name"), FormatVersion: version})
	if err != nil {
		return err
	}
	v.Title = got.Contract.Name
	return site.Render(v, "contract", got.Contract)
}

type modelView struct {
	contracts.LLMStatus
	// Form is the policy, or the one to begin with.
	Form contracts.LLMPolicy
}

func showModel(v *site.Visit) error {
	status, err := v.Client.LLMGetPolicy(v.Context(), contracts.GetLLMPolicy{})
	if err != nil {
		return err
	}
	return site.Render(v, "model", modelView{status, *cmp.Or(status.Policy, &contracts.LLMPolicy{
		Egress: contracts.EgressColumnNames, InputPrice: contracts.DefaultLLMInputPrice, OutputPrice: contracts.DefaultLLMOutputPrice,
		Timeout: contracts.Duration(contracts.DefaultLLMTimeout), MaxTokens: contracts.DefaultLLMMaxTokens,
	})})
}
