//go:build !wasip1

// Plays the other side of a plugin's HTTP requests in a test.

package hosthttp

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"

	"homeostat"
)

// Serve returns a harness's Answer that gives each HTTP request to handler, with no network.
func Serve(handler http.Handler) func(homeostat.Request) (homeostat.Reply, error) {
	return func(asked homeostat.Request) (homeostat.Reply, error) {
		exchange, ok := asked.Exchange.(homeostat.HTTP)
		if !ok {
			return homeostat.Reply{}, fmt.Errorf("hosthttp.Serve cannot answer a %T", asked.Exchange)
		}
		request := httptest.NewRequest(cmp.Or(exchange.Method, "GET"), exchange.URL, bytes.NewReader(exchange.Body))
		for _, header := range exchange.Headers {
			request.Header.Add(header.Name, header.Value)
		}
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)

		reply, headers := homeostat.Reply{Code: recorder.Code, Body: recorder.Body.Bytes()}, recorder.Result().Header
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			for _, value := range headers[name] {
				reply.Headers = append(reply.Headers, homeostat.Header{Name: name, Value: value})
			}
		}
		return reply, nil
	}
}
