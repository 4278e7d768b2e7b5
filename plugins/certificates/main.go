// Keeps a TLS Secret for each Certificate, from a CA or an ACME server.
package main

import (
	"cmp"
	"net/url"
	"strconv"

	"homeostat"
	"homeostat/kinds"
)

type object = homeostat.Object

// Config is the administrator's.
type Config struct {
	// Servers are the ACME servers that Issuers may use.
	Servers []Server `json:"servers"`
	// SelfCheck holds an order back until each of its names leads to the responder.
	SelfCheck bool `json:"selfCheck"`
	// Image is the responder's.
	Image string `json:"image"`
}

type Server struct {
	URL string `json:"url"`
	// CA is a Secret whose ca.crt vouches for the server, in place of the system's authorities.
	CA string `json:"ca"`
}

var plugin = homeostat.Configured(Config{SelfCheck: true, Image: "nginx:1.28-alpine"}, Config.plugin)

func (config Config) plugin() (homeostat.Plugin, error) {
	plugin := homeostat.Plugin{
		Name: "certificates", Version: "1.0.0", CRDs: crds,
		Controllers: []homeostat.AnyController{
			homeostat.Controller[Issuer]{
				Name: "issuer", Parent: issuerKind, Desire: config.desireIssuer, Reconcile: reconcileIssuer,
				Owns: []homeostat.Owns{{Kind: kinds.Secret}, {Kind: kinds.Deployment}, {Kind: kinds.Service}},
			},
			homeostat.Controller[Certificate]{
				Name: "certificate", Parent: certificateKind, Desire: config.desireCertificate, Reconcile: reconcileCertificate,
				Owns: []homeostat.Owns{{Kind: kinds.Secret}, {Kind: kinds.Ingress}},
			},
		},
		Reads:   []homeostat.Reads{{Kind: kinds.Secret}},
		Actions: []homeostat.AnyActionFunc{register, placeOrder, acceptChallenges, finalizeOrder},
	}
	for _, server := range config.Servers {
		endpoint, err := server.endpoint()
		if err != nil {
			return plugin, err
		}
		// ACME reads by signed POSTs too, so passes need the same methods as actions.
		plugin.Probes, plugin.Calls = append(plugin.Probes, endpoint), append(plugin.Calls, endpoint)
	}
	if config.SelfCheck && len(config.Servers) > 0 {
		plugin.Probes = append(plugin.Probes, homeostat.Endpoint{
			Protocol: "http", To: []string{"*"}, Ports: []uint16{80}, Methods: []string{"GET"}, Paths: []string{challengePath + "*"},
		})
	}
	return plugin, nil
}

func (s Server) endpoint() (endpoint homeostat.Endpoint, err error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Scheme != "https" || address.Hostname() == "" {
		return endpoint, homeostat.Invalid("config: the server %q is not an https:// URL", s.URL)
	}
	port, err := strconv.ParseUint(cmp.Or(address.Port(), "443"), 10, 16)
	if err != nil {
		return endpoint, homeostat.Invalid("config: the port of the server %q is out of range", s.URL)
	}
	endpoint = homeostat.Endpoint{Protocol: "https", To: []string{address.Hostname()}, Ports: []uint16{uint16(port)}}
	if s.CA != "" {
		endpoint.Secrets, endpoint.TLS = []string{s.CA}, &homeostat.TLS{CA: s.CA}
	}
	return endpoint, nil
}

func init() { homeostat.Export(plugin) }

func main() {}
