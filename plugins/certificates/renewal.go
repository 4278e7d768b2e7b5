// Takes an ACME order one step further in each pass. The pass looks at the order, and names the action that is due.

package main

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"time"

	"golang.org/x/crypto/acme"

	"homeostat"
)

const (
	recheck = 15 * time.Second
	// firstBackoff follows an order that has failed. It doubles six times.
	firstBackoff = 5 * time.Minute
)

type renewal struct {
	config      Config
	pass        *homeostat.Pass
	certificate *Certificate
	issuer      *Issuer
	key         *ecdsa.PrivateKey
}

// advance gives the data of the TLS Secret once there is a certificate. It keeps the order in the Certificate's status.
func (r *renewal) advance() (map[string][]byte, *progress) {
	order := &r.certificate.Status.Order
	if id := digest(r.certificate.revision(r.issuer), r.issuer.Status.Thumbprint, thumbprint(r.key)); order.ID != id {
		*order = Order{ID: id}
	}
	placed, _, err := placeOrder.Result(r.pass)
	if err == nil && placed.ID == order.ID && placed.Failures == order.Failures {
		*order = placed
	}
	if order.URL == "" {
		return nil, r.place(order)
	}
	data, next, err := r.follow(order)
	if err != nil {
		// To fail the pass would mark a certificate that is still good as not ready.
		next = &progress{reason: "Unavailable", message: err.Error(), againAt: r.pass.Now().Add(recheck)}
	}
	return data, next
}

func (r *renewal) place(order *Order) *progress {
	if r.pass.Now().Before(order.RetryAt) {
		return &progress{reason: "OrderFailed", message: order.Problem, againAt: order.RetryAt}
	}
	if r.config.SelfCheck {
		if err := selfCheck(r.pass, r.certificate.names(), r.issuer); err != nil {
			return &progress{reason: "Unreachable", message: err.Error(), againAt: r.pass.Now().Add(recheck)}
		}
	}
	return &progress{reason: "Ordering", message: "An order is being placed", action: placeOrder.With(r.request())}
}

func (r *renewal) follow(order *Order) (map[string][]byte, *progress, error) {
	client, err := accountOf(r.issuer).login(r.pass)
	if err != nil {
		return nil, nil, err
	}
	found, err := client.GetOrder(context.Background(), order.URL)
	if isRefusal(err) {
		return nil, r.fail(order, err), nil
	} else if err != nil {
		return nil, nil, err
	}
	// It looks less often as the order gets older.
	pause := min(max(r.pass.Now().Sub(order.PlacedAt)/2, time.Second), 5*time.Minute)
	next := &progress{reason: "Ordered", message: "The order is " + found.Status, againAt: r.pass.Now().Add(pause)}
	switch found.Status {
	case acme.StatusPending:
		next.action = acceptChallenges.With(r.request())
	case acme.StatusReady:
		next.action = finalizeOrder.With(r.request())
	case acme.StatusProcessing:
	case acme.StatusValid:
		chain, err := client.FetchCert(context.Background(), found.CertURL, true)
		if err != nil && !isRefusal(err) {
			return nil, nil, err
		}
		data := map[string][]byte{"tls.crt": encodeChain(chain...), "tls.key": encodeKey(r.key)}
		if err == nil {
			// Another Certificate with the same names may have been given the same order, and finalized it first.
			_, err = r.certificate.check(data)
		}
		if err != nil {
			return nil, r.fail(order, fmt.Errorf("its certificate cannot be used: %w", err)), nil
		}
		return data, nil, nil
	default:
		next = r.fail(order, client.problemOf(found))
	}
	return nil, next, nil
}

func (r *renewal) fail(order *Order, problem error) *progress {
	retryAt := r.pass.Now().Add(firstBackoff << min(order.Failures, 6)).UTC().Truncate(time.Second)
	*order = Order{ID: order.ID, Failures: order.Failures + 1, Problem: "The order failed: " + problem.Error(), RetryAt: retryAt}
	return r.place(order)
}

// request stays the same for as long as the order does, so each action runs once for it.
func (r *renewal) request() request {
	order := r.certificate.Status.Order
	return request{accountOf(r.issuer), r.certificate.names(), r.certificate.nextKeyName(), Order{ID: order.ID, Failures: order.Failures, URL: order.URL}}
}
