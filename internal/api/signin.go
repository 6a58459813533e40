package api

import "net/http"

// signInPage is the same for every link: the secret is in the fragment, which
// never reaches the node. So opening a link, or a preview of it, spends nothing.
const signInPage = `This is a sign-in link for a moot swarm. Opening it has not used it up.

To sign in, copy the whole link, with the # and what follows, and run:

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
