package api

import (
	"net/http"

	"github.com/moot/moot/contracts"
)

func (d *door) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	if d.Metrics == nil {
		return contracts.ErrNotFound.Errorf("this node keeps no metrics: ask another")
	}
	token, err := bearer(r)
	if err != nil && r.Header.Get("Authorization") != "" {
		return err
	}
	page, err := d.Metrics(r.Context(), token)
	if err == nil {
		page.ServeHTTP(d.paced(w), r)
	}
	return err
}

func (d *door) serveDiscovery(w http.ResponseWriter, r *http.Request) error {
	if d.Discovery == nil {
		return contracts.ErrNotFound.Errorf("this node lists no members: ask another")
	}
	token, err := bearer(r)
	if err != nil {
		return err
	}
	targets, err := d.Discovery(r.Context(), token)
	if err == nil {
		d.send(w, http.StatusOK, jsonType, targets)
	}
	return err
}
