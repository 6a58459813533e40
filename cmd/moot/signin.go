package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func (a *app) person() *cobra.Command {
	return group("person", "Bring people into a domain", "moot person add ann --role learner",
		operation(a, contracts.PersonAdd, verb{"add NAME", "name", "moot person add ann --role learner\nmoot person add bea --role admin --domain ops --expires 1h"}, a.showLink),
	)
}

func (a *app) console() *cobra.Command {
	return operation(a, contracts.SignInCreate, verb{"console", "", "moot console"}, a.showLink)
}

func (a *app) signIn() *cobra.Command {
	return group("signin", "Make and use sign-in links", "moot signin create ann",
		operation(a, contracts.SignInCreate, verb{"create [ACCOUNT]", "account", "moot signin create ann --expires 3d"}, a.showLink),
		operation(a, contracts.SignInRedeem, verb{"redeem", "", "moot signin redeem --token-file link.secret > ann.token"}, a.showOnlyToken),
	)
}

func (a *app) showLink(out contracts.SignInLink) {
	a.warn(out.Warnings)
	a.screen.Remark(`Open this link in a browser, or give it to "moot login". It signs in as %s once, before %s. It is a secret (id %s).`, out.Account, moment(out.ExpiresAt), out.ID)
	a.screen.Line("%s", out.Link)
}

func isLink(text string) bool {
	return strings.Contains(text, "://") && (strings.Contains(text, "#") || strings.HasSuffix(text, contracts.SignInPath))
}

// loginByLink sends the secret where the link leads, unless --addr is typed: an
// address from the environment may be another swarm's.
func (a *app) loginByLink(cmd *cobra.Command, link string) error {
	addr, secret, _ := strings.Cut(strings.TrimSpace(link), contracts.SignInPath+"#")
	switch {
	case secret == "":
		return invalid("the sign-in link is not whole: copy it up to the end of what follows its #, and put it in single quotes")
	case cmd.Flags().Changed("token") || cmd.Flags().Changed("token-file"):
		return invalid("a sign-in link and a token are both given: keep one")
	case !cmd.Flags().Changed("addr"):
		if err := cmd.Flags().Set("addr", addr); err != nil {
			return err
		}
		a.given.Addrs = []string{addr}
	}
	a.given.Token, a.given.TokenFile = secret, ""
	var signed contracts.NewAccount
	err := a.connected(cmd, func(ctx context.Context, c *client.Client) (err error) {
		signed, err = c.SignInRedeem(ctx, contracts.RedeemSignIn{})
		return err
	})
	if errors.Is(err, contracts.ErrUnauthenticated) {
		return contracts.ErrUnauthenticated.Errorf("the sign-in link was used already, has expired or was revoked: ask its sender for a new one")
	} else if err != nil {
		return err
	}
	a.given.Token = signed.Token
	if err := a.saveLogin(cmd.Context(), cmd); err != nil {
		a.showOnlyToken(signed)
		return fmt.Errorf(`the link is used, so keep the token above for "moot login": %w`, err)
	}
	return nil
}
