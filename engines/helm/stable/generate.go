// Answers calls from the record, and makes the values that it lacks.

package stable

import (
	"crypto/x509"
	"encoding/pem"
	"time"

	"homeostat-engines/helm/render"
)

type generator struct {
	record *Record
	now    time.Time
	// drawn is by call, since a file that is included makes its calls again.
	drawn                  map[string]render.Value
	madeCostly, incomplete bool
}

func (g *generator) draw(call render.Call) (value render.Value, err error) {
	value, known := g.drawn[call.ID]
	if !known {
		value, err = g.answer(call)
		g.drawn[call.ID] = value
	}
	return value, err
}

func (g *generator) answer(call render.Call) (render.Value, error) {
	draw := g.record.drawFor(call)
	if draw == nil {
		draw = &Draw{Call: render.Digest(call.ID)}
		g.record.Draws = append(g.record.Draws, draw)
	}
	switch isCostly := call.Class == render.Certificate || call.Class == render.PrivateKey || call.Class == render.Hash; {
	case draw.answers(call):
		return draw.Value, nil
	case g.incomplete:
		// Its inputs may be stand-ins.
		return call.StandIn()
	case draw.Inputs == "" && draw.Value.Text != "":
		draw.Inputs = inputsOf(call)
		return draw.Value, nil
	case isCostly && g.madeCostly, g.forgetKeylessSigner(call):
		g.incomplete = true
		return call.StandIn()
	default:
		g.madeCostly = g.madeCostly || isCostly
	}
	value, err := call.Generate()
	if err != nil {
		return value, err
	}
	*draw = Draw{Call: draw.Call, Places: draw.Places, Inputs: inputsOf(call), Value: value}
	if from, to := validity(value); to.After(from) {
		draw.RenewAt = renewalTime(g.now, g.now.Add(to.Sub(from)))
	}
	return value, nil
}

// forgetKeylessSigner is for a CA that was found in the cluster, where charts rarely put its key. It cannot sign again.
func (g *generator) forgetKeylessSigner(call render.Call) (forgot bool) {
	for _, input := range call.Inputs {
		if signer, isCertificate := input.(render.Value); isCertificate && signer.Key == "" {
			for _, draw := range g.record.Draws {
				if draw.Value == signer {
					draw.forget()
					forgot = true
				}
			}
		}
	}
	return forgot
}

// validity gives zero times for what is not a certificate.
func validity(value render.Value) (from, to time.Time) {
	if block, _ := pem.Decode([]byte(value.Text)); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && certificate.NotAfter.Sub(certificate.NotBefore) > time.Hour {
			return certificate.NotBefore, certificate.NotAfter
		}
	}
	return from, to
}

// renewalTime leaves a tenth of a certificate's life.
func renewalTime(from, to time.Time) time.Time {
	return to.Add(-to.Sub(from) / 10).UTC().Truncate(time.Second)
}
