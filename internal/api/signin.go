package api

import "net/http"

// signInPage is for what is no browser. The secret is in the fragment, which
// never reaches the node, so a preview of a link spends nothing.
const signInPage = `This is a sign-in link for a moot swarm. Fetching it has not used it up.

Open it in a browser to sign in to the console. For the command line, copy
the whole link, with the # and what follows, and run:

    moot login 'LINK'

That turns the link into a token, and saves the token on your machine. If the
swarm has a certificate of its own, add --ca FILE. Whoever sent the link can
make that file with "moot ca".

A link works once, and only until it expires. Until then anyone who has it can
sign in as you. If it no longer works, ask its sender for a new one.`

func (d *door) serveSignIn(w http.ResponseWriter, _ *http.Request) error {
	d.send(w, http.StatusOK, textType, []byte(signInPage))
	return nil
}
