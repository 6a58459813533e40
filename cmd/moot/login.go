package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/cmd/moot/internal/target"
	"github.com/moot/moot/contracts"
)

func (a *app) login() *cobra.Command {
	cmd := command("login [URLS|LINK]", "Save a swarm's addresses and your token for later commands", `
moot login https://ash:7400,https://birch:7400 --ca swarm.pem
moot login 'http://127.0.0.1:7400/signin#SECRET'
moot login < owner.token`)
	cmd.Long = cmd.Short + `.

Without --token it asks for the token, or reads it from standard input. The token is checked first. It is kept in
moot/login.json in the user's settings folder, with mode 0600, and is only ever sent to these addresses.

A sign-in link, from "moot person add" or "moot console", stands for both the address and the token, and works once.
It can be typed or piped in like a token, which keeps it out of the shell's history.`
	cmd.Args = arguments(0, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		for _, addrs := range args {
			if isLink(addrs) {
				return a.loginByLink(cmd, addrs)
			}
			if err := cmd.Flags().Set("addr", addrs); err != nil {
				return err
			}
		}
		if a.given.Token == "" && a.given.TokenFile == "" {
			if a.given.Token, err = a.askForToken(); err != nil {
				return err
			}
			if isLink(a.given.Token) {
				return a.loginByLink(cmd, a.given.Token)
			}
		}
		return a.saveLogin(cmd.Context(), cmd)
	}
	return a.asClient(cmd)
}

func (a *app) askForToken() (string, error) {
	var typed []byte
	var err error
	if screen.IsTerminal(os.Stdin) {
		fmt.Fprint(a.screen.Err, "Token or sign-in link: ")
		typed, err = readHidden(int(os.Stdin.Fd()))
		fmt.Fprintln(a.screen.Err)
	} else {
		typed, err = io.ReadAll(io.LimitReader(os.Stdin, 4096))
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(typed), "\ufeff"))
	if err != nil || token == "" {
		return "", invalid("no token was given: type it, pipe it in, or use --token-file")
	}
	return token, nil
}

// readHidden uses raw mode, in which Ctrl-C is a key: as a signal it would leave the echo off.
func readHidden(terminal int) ([]byte, error) {
	before, err := term.MakeRaw(terminal)
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(terminal, before) }() // it may have hung up
	line, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, io.Discard}, "").ReadPassword("")
	return []byte(line), err
}

func (a *app) saveLogin(ctx context.Context, cmd *cobra.Command) error {
	cfg, err := a.resolve(ctx, cmd)
	if err != nil {
		return err
	}
	c, err := client.Dial(cfg)
	if err != nil {
		return err
	}
	defer c.Close()
	self, err := c.AccountWhoami(ctx, contracts.Whoami{})
	if err != nil {
		return err
	}
	if cfg.Domain == "" && len(self.Roles) == 1 {
		cfg.Domain = self.Roles[0].Domain
	}
	path, err := target.SaveLogin(cfg)
	if err == nil {
		a.screen.Line("Logged in as %s at %s. Saved in %s", self.Account.Name, strings.Join(cfg.Addrs, ", "), path)
	}
	return err
}

func (a *app) logout() *cobra.Command {
	cmd := command("logout", "Forget the saved login; its token stays valid", "moot logout")
	cmd.RunE = func(*cobra.Command, []string) error {
		found, err := target.ForgetLogin()
		if found {
			a.screen.Line("Logged out.")
		} else if err == nil {
			a.screen.Line("There was no login.")
		}
		return err
	}
	return cmd
}
