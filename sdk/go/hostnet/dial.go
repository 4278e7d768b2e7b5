// Package hostnet makes TCP connections through the host, in passes and in actions.
//
// Give a driver [Dial] or [Dialer.DialContext] as its dial function. A connection is checked against the
// plugin's tcp endpoints, and ends with the pass or the action. Under go test it goes to the harness's Answer.
package hostnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"homeostat"
)

const defaultTimeout = 10 * time.Second

// A Dialer makes connections. Its zero value is ready for use.
type Dialer struct {
	// Timeout bounds the connecting, and each later read or write that has no deadline. It defaults to 10 s.
	Timeout time.Duration
	// TLS, if not nil, is started at once, as by [StartTLS].
	TLS *homeostat.TLS
}

// Dial connects to HOST:PORT on the network "tcp". The host looks the name up.
func Dial(network, address string) (net.Conn, error) {
	return Dialer{}.Dial(network, address)
}

// Dial is [Dialer.DialContext] with no context.
func (d Dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

// DialContext connects as [Dial] does, by the context's deadline.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	c := &conn{pass: homeostat.CurrentPass(), remote: addr(address), timeout: cmp.Or(d.Timeout, defaultTimeout)}
	if err := c.connect(ctx, network, d.TLS); err != nil {
		return nil, c.failed("dial", err)
	}
	return c, nil
}

// StartTLS has the host do the handshake on a connection of this package, at once or midway. What is read and
// written after it is still plain text to the plugin. ServerName counts only where an address was dialled.
func StartTLS(connection net.Conn, tls homeostat.TLS) error {
	c, ok := connection.(*conn)
	if !ok {
		return fmt.Errorf("the host can start TLS only on a connection from hostnet, and this is a %T", connection)
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	return c.failed("handshake", c.startTLS(tls, c.timeLeft(&c.writeDeadline)))
}

func (c *conn) connect(ctx context.Context, network string, tls *homeostat.TLS) error {
	host, port, err := splitAddress(network, c.remote.String())
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if c.pass == nil {
		return errors.New("a plugin can connect only in a pass or an action")
	}
	timeout := c.timeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	c.stream = c.pass.NewStream(host, port)
	if _, err := c.turn(homeostat.StreamConnect, nil, nil, timeout); err != nil || tls == nil {
		return err
	}
	if err = c.startTLS(*tls, timeout); err != nil {
		c.Close()
	}
	return err
}

func (c *conn) startTLS(tls homeostat.TLS, timeout time.Duration) error {
	if len(c.unread) > 0 {
		// Anyone on the way could have sent it, and it would be read as if TLS had protected it.
		return errors.New("the other side sent data that was not read before TLS started")
	}
	if net.ParseIP(c.stream.Host) == nil {
		tls.ServerName = ""
	}
	_, err := c.turn(homeostat.StreamStartTLS, nil, &tls, timeout)
	return err
}

func splitAddress(network, address string) (host string, port uint16, err error) {
	if network != "tcp" && network != "tcp4" && network != "tcp6" {
		return "", 0, net.UnknownNetworkError(network)
	}
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", 0, fmt.Errorf("the port %q is not a number up to 65535", digits)
	}
	return host, uint16(number), nil
}
