// A net.Conn, made of the turns of a conversation.

package hostnet

import (
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"homeostat"
)

// longestReceive bounds one wait for the host, during which no goroutine of the instance runs.
const longestReceive = 250 * time.Millisecond

type conn struct {
	pass    *homeostat.Pass
	stream  homeostat.Stream
	remote  addr
	timeout time.Duration

	readDeadline, writeDeadline atomic.Pointer[time.Time]
	closed                      atomic.Bool

	reading sync.Mutex
	unread  []byte
}

func (c *conn) Read(into []byte) (int, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.closed.Load() {
		return 0, c.failed("read", net.ErrClosed)
	}
	if len(c.unread) == 0 && len(into) > 0 {
		var err error
		if c.unread, err = c.receive(); err != nil {
			return 0, c.failed("read", err)
		}
		if len(c.unread) == 0 {
			return 0, io.EOF
		}
	}
	count := copy(into, c.unread)
	c.unread = c.unread[count:]
	return count, nil
}

// receive waits in short turns, since many drivers read in a goroutine of their own before the request is written.
// It adds the waits up itself, since an instance's clock does not count them.
func (c *conn) receive() ([]byte, error) {
	var waited time.Duration
	for began := time.Now(); ; {
		// An instance's clock moves only once all its goroutines wait, so this lets every other go first.
		time.Sleep(time.Microsecond)
		left := c.timeout - waited
		if deadline, ok := deadlineOf(&c.readDeadline); ok {
			left = min(time.Until(deadline), deadline.Sub(began)-waited)
		}
		if left <= 0 {
			return nil, os.ErrDeadlineExceeded
		}
		wait := min(left, longestReceive)
		if data, err := c.turn(homeostat.StreamReceive, nil, nil, wait); !errors.Is(err, os.ErrDeadlineExceeded) {
			return data, err
		}
		waited += wait
	}
}

func (c *conn) Write(data []byte) (int, error) {
	if _, err := c.turn(homeostat.StreamSend, slices.Clone(data), nil, c.timeLeft(&c.writeDeadline)); err != nil {
		return 0, c.failed("write", err)
	}
	return len(data), nil
}

func (c *conn) Close() error {
	if c.closed.Swap(true) {
		return c.failed("close", net.ErrClosed)
	}
	stream := c.stream
	stream.Op = homeostat.StreamClose
	_, err := c.pass.Probe(homeostat.Request{Exchange: stream})
	return c.failed("close", err)
}

func (c *conn) turn(op homeostat.StreamOp, data []byte, tls *homeostat.TLS, timeout time.Duration) ([]byte, error) {
	switch {
	case c.closed.Load():
		return nil, net.ErrClosed
	case timeout <= 0:
		return nil, os.ErrDeadlineExceeded
	}
	stream := c.stream
	stream.Op, stream.Data = op, data
	reply, err := c.pass.Probe(homeostat.Request{Exchange: stream, Timeout: timeout, TLS: tls})
	if c.closed.Load() {
		// Under go test, another goroutine can close it during a turn.
		return nil, net.ErrClosed
	}
	return reply.Body, err
}

// failed is nil for no error.
func (c *conn) failed(op string, err error) error {
	if err == nil {
		return nil
	}
	return &net.OpError{Op: op, Net: "tcp", Addr: c.remote, Err: err}
}

func (c *conn) timeLeft(held *atomic.Pointer[time.Time]) time.Duration {
	if deadline, ok := deadlineOf(held); ok {
		return time.Until(deadline)
	}
	return c.timeout
}

func deadlineOf(held *atomic.Pointer[time.Time]) (time.Time, bool) {
	if deadline := held.Load(); deadline != nil {
		return *deadline, !deadline.IsZero()
	}
	return time.Time{}, false
}

func (c *conn) SetDeadline(deadline time.Time) error {
	return errors.Join(c.SetReadDeadline(deadline), c.SetWriteDeadline(deadline))
}

func (c *conn) SetReadDeadline(deadline time.Time) error {
	c.readDeadline.Store(&deadline)
	return nil
}

func (c *conn) SetWriteDeadline(deadline time.Time) error {
	c.writeDeadline.Store(&deadline)
	return nil
}

// LocalAddr is a stand-in: only the host knows its end.
func (c *conn) LocalAddr() net.Addr  { return &net.TCPAddr{IP: net.IPv4zero} }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

// An addr is HOST:PORT as it was dialled, since only the host knows what a name resolves to.
type addr string

func (addr) Network() string  { return "tcp" }
func (a addr) String() string { return string(a) }
