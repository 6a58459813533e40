package contracts

import (
	"slices"
	"strings"
)

// Narrowing is the only of a token: the operations that it may call, each by
// itself or as OPERATION:NAME. An empty one allows all. It takes away from
// what the account's role allows, and never adds to it.
type Narrowing []string

// namer is an input that touches things by name, and so can be narrowed to
// names. A call that gives none, and so touches all, has "" or nothing.
type namer interface{ names() []string }

func (in *SubmitTask) names() []string       { return []string{in.RequestType} }
func (in *ClaimTasks) names() []string       { return in.Types }
func (in *ListTasks) names() []string        { return []string{in.RequestType} }
func (in *CountTasks) names() []string       { return []string{in.RequestType} }
func (in *AcquireLock) names() []string      { return in.Names }
func (in *BreakLock) names() []string        { return []string{in.Name} }
func (in *ListLocks) names() []string        { return []string{in.Name} }
func (in *GetState) names() []string         { return []string{in.Key} }
func (in *PutState) names() []string         { return []string{in.Key} }
func (in *DeleteState) names() []string      { return []string{in.Key} }
func (in *PublishEvent) names() []string     { return []string{in.EventType} }
func (in *ListEvents) names() []string       { return in.Types }
func (in *StreamEvents) names() []string     { return in.Types }
func (in *PutSubscription) names() []string  { return []string{in.Name} }
func (in *GetSubscription) names() []string  { return []string{in.Name} }
func (in *NameSubscription) names() []string { return []string{in.Name} }
func (in *ListDeliveries) names() []string   { return []string{in.Name} }
func (in *PutContract) names() []string      { return []string{in.Name} }
func (in *GetContract) names() []string      { return []string{in.Name} }
func (in *ListContracts) names() []string    { return []string{in.Name} }
func (in *CreateToken) names() []string      { return []string{in.Account} }
func (in *CreateAgent) names() []string      { return []string{in.Name} }
func (in *NameAccount) names() []string      { return []string{in.Name} }
func (in *AssignRole) names() []string       { return []string{in.Account} }
func (in *RemoveRole) names() []string       { return []string{in.Account} }

// Check gives nil if the narrowing allows a call with this checked input, and
// otherwise [ErrDenied]. Every token may ask who it is, and for the swarm's CA.
// It is for moot's own packages, and promises nothing.
func (n Narrowing) Check(op *Operation, in Input) error {
	if len(n) == 0 || op == AccountWhoami.Operation || op == SwarmCA.Operation {
		return nil
	}
	if of := whole(op); of != nil && n.Check(of, in) == nil {
		return nil
	}
	if complete, ok := in.(*CompleteTask); ok && complete.Next != nil {
		if err := n.Check(TaskClaim.Operation, complete.Next); err != nil {
			return err
		}
	}
	needed := []string{op.name}
	if named, ok := in.(namer); ok && len(named.names()) > 0 && !slices.Contains(named.names(), "") {
		needed = needed[:0]
		for _, name := range named.names() {
			needed = append(needed, op.name+":"+name)
		}
	}
	if lacking := n.Lacks(needed); lacking != "" {
		return ErrDenied.Errorf("the token is narrowed, and does not allow %s: account.whoami shows what it allows, and the account's full token can make another", quote(lacking))
	}
	return nil
}

// Lacks gives the first entry of other that n does not allow, or "".
// It is for moot's own packages, and promises nothing.
func (n Narrowing) Lacks(other Narrowing) string {
	for _, entry := range other {
		op, _, _ := strings.Cut(entry, ":")
		if len(n) > 0 && !slices.Contains(n, op) && !slices.Contains(n, entry) {
			return entry
		}
	}
	return ""
}

func checkOnly(only *[]string) error {
	switch {
	case *only != nil && len(*only) == 0:
		// As from a script whose list came out empty. It must not get a full token.
		return ErrInvalid.Errorf("only is empty: list the operations that the token may call, or leave it out for all")
	case len(*only) > maxNames:
		return ErrInvalid.Errorf("only has %d entries: give at most %d", len(*only), maxNames)
	}
	for _, entry := range *only {
		opName, name, named := strings.Cut(entry, ":")
		op := operations[opName]
		if op == nil || op.permission == MayBeBuiltin {
			return ErrInvalid.Errorf("only has %s, which is no operation: the nearest is %q",
				quote(opName), nearestOperation(opName))
		}
		if !named {
			continue
		}
		if _, ok := op.newInput().(namer); !ok {
			return ErrInvalid.Errorf("only has %s, but %s cannot be narrowed to a name: give it without one", quote(entry), opName)
		}
		if err := CheckName("in only, the name after "+opName+":", name); err != nil {
			return err
		}
	}
	slices.Sort(*only)
	*only = slices.Compact(*only)
	return nil
}
