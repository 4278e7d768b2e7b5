// Tells a client that goes round the host what to do. Go would report a name server that refuses.

package hostnet

import (
	"context"
	"errors"
	"net"
)

func init() {
	net.DefaultResolver.Dial = func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("a plugin has no sockets and looks up no names: " +
			"give this client http.DefaultClient, hosthttp.Attach or hostnet.Dial")
	}
}
