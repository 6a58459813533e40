package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/exact"
	"github.com/moot/moot/proof"
)

// showPlan shows all that an approval binds, and gives the hash of that text.
// What is not hashed comes first, so that it cannot push the plan out of sight.
func (a *app) showPlan(domain string, p contracts.Approval) (hash string, err error) {
	plan, err := exact.JSON(p.Plan)
	if err == nil {
		hash, err = proof.PlanHash(domain, p.Action, []byte(plan))
	}
	if err != nil || hash != p.PlanHash {
		return "", contracts.ErrPlanChanged.Errorf("the node's plan for approval %s does not have the node's plan_hash, so nothing was decided: try another node, and tell a server admin", p.ID)
	}
	a.screen.Remark("\n%s asked for approval %s at %s. Approvals so far: %s.", p.Requester, p.ID, moment(p.RequestedAt), consent(p))
	if p.Summary != "" {
		a.screen.Remark("Their note, which binds them to nothing: %s", exact.Quoted(p.Summary))
	}
	a.screen.Remark("\ndomain: %s\naction: %s\nplan:   %s\nhash:   %s\n\n", exact.Quoted(domain), exact.Quoted(p.Action), plan, hash)
	const aScreen = 20
	if lines := strings.Count(plan, "\n") + 1; lines > aScreen || len(plan) > aScreen*80 {
		a.screen.Remark("The plan has %d lines and %d bytes: its start may have scrolled away.", lines, len(plan))
	}
	if strings.ContainsFunc(p.Action+plan, func(r rune) bool { return r > unicode.MaxASCII }) {
		a.screen.Remark("It has characters outside ASCII, some of which look like others.")
	}
	return hash, nil
}

// askPerson asks at the terminal, and gives nil if the person leaves it open.
func (a *app) askPerson(ctx context.Context, in contracts.DecideApproval) (approve *bool, err error) {
	terms := "for one use"
	if uses := in.Uses; uses != nil && *uses == 0 {
		terms = "for any number of uses"
	} else if uses != nil && *uses > 1 {
		terms = fmt.Sprintf("for %d uses", *uses)
	}
	if in.ValidFor != 0 {
		terms += " within " + in.ValidFor.String()
	}
	question, no := "Approve exactly this, "+terms+"? yes, no (which is final), or Enter to leave it open: ", new(false)
	if in.Approve != nil && !*in.Approve {
		question, no = "Reject this for good? yes, or no to leave it open: ", nil
	}
	for {
		fmt.Fprint(a.screen.Err, question)
		line, err := readAnswer(ctx)
		switch answer := strings.ToLower(strings.TrimSpace(line)); {
		case errors.Is(err, io.EOF): // an answer without its Enter is none
			return nil, nil
		case err != nil || answer == "":
			return nil, err
		case answer == "y" || answer == "yes":
			return new(no != nil), nil
		case answer == "n" || answer == "no":
			return no, nil
		}
	}
}

// readAnswer reads one line, as a terminal gives it. Such a read cannot be
// interrupted, so after a signal its goroutine ends with the process.
func readAnswer(ctx context.Context) (string, error) {
	var (
		line [4096]byte
		size int
	)
	done := make(chan error, 1)
	go func() {
		var err error
		if size, err = os.Stdin.Read(line[:]); err == nil && !strings.HasSuffix(string(line[:size]), "\n") {
			err = io.EOF
		}
		done <- err
	}()
	select {
	case err := <-done:
		return string(line[:size]), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
