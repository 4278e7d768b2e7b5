package tests

import (
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "homeostat"
	"homeostat/hostnet"
)

// talking runs code in a pass, on a connection to server.
func talking(t *testing.T, dialer hostnet.Dialer, address string, server, code func(net.Conn)) []Request {
	f := newFixture(t)
	f.Answer = hostnet.Serve(server)
	return f.during(func() {
		conn, err := dialer.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		code(conn)
	})
}

func echoing(conn net.Conn) {
	io.Copy(conn, conn)
}

func expectRead(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		t.Errorf("read %q and %v, want %q", got, err, want)
	}
}

func TestAConversationStartsTLSMidwayAndBuffersItsReads(t *testing.T) {
	for address, serverName := range map[string]string{"127.0.0.1:5432": "db.test", "db.test:5432": ""} {
		asked := talking(t, hostnet.Dialer{}, address, echoing, func(conn net.Conn) {
			io.WriteString(conn, "\xff\x00")
			expectRead(t, conn, "\xff")
			if err := hostnet.StartTLS(conn, TLS{}); err == nil || !strings.Contains(err.Error(), "not read before TLS") {
				t.Errorf("got %v", err)
			}
			expectRead(t, conn, "\x00")
			expect(t, hostnet.StartTLS(conn, TLS{CA: "token", ServerName: "db.test"}), `null`)
		})
		var turns []StreamOp
		for _, request := range asked {
			turns = append(turns, request.Exchange.(Stream).Op)
		}
		expect(t, slices.Compact(turns), `["connect", "send", "receive", "startTls", "close"]`)
		expect(t, asked[len(asked)-2].TLS, text(TLS{CA: "token", ServerName: serverName}))
	}
}

func TestADialerMayStartTLSAtOnceAndAReadEndsWhenTheServerCloses(t *testing.T) {
	greeting := func(conn net.Conn) { io.WriteString(conn, "hello") }
	asked := talking(t, hostnet.Dialer{TLS: &TLS{}}, "db.test:5432", greeting, func(conn net.Conn) {
		all, err := io.ReadAll(conn)
		expect(t, []any{string(all), err}, `["hello", null]`)
	})
	expect(t, []any{asked[1].Exchange.(Stream).Op, asked[1].TLS}, `["startTls", {}]`)
}

func TestAReadThatMissesItsDeadlineMayBeTriedAgain(t *testing.T) {
	talking(t, hostnet.Dialer{}, "db.test:5432", echoing, func(conn net.Conn) {
		conn.SetDeadline(time.Now().Add(20 * time.Millisecond))
		_, readErr := conn.Read(make([]byte, 1))
		conn.SetDeadline(time.Unix(1, 0))
		_, writeErr := io.WriteString(conn, "late")
		for _, err := range []error{readErr, writeErr} {
			if !errors.Is(err, os.ErrDeadlineExceeded) || !os.IsTimeout(err) {
				t.Errorf("got %#v", err)
			}
		}
		conn.SetDeadline(time.Time{})
		io.WriteString(conn, "now")
		expectRead(t, conn, "now")
	})
}

func TestAReadWithNoDeadlineGivesUpAfterTheDialersTimeout(t *testing.T) {
	talking(t, hostnet.Dialer{Timeout: 20 * time.Millisecond}, "db.test:5432", echoing, func(conn net.Conn) {
		if _, err := conn.Read(make([]byte, 1)); !os.IsTimeout(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAGoroutineThatReadsLetsAnotherWriteAndClose(t *testing.T) {
	talking(t, hostnet.Dialer{}, "db.test:5432", echoing, func(conn net.Conn) {
		results := make(chan error)
		go func() {
			for range 2 {
				_, err := conn.Read(make([]byte, 1))
				results <- err
			}
		}()
		io.WriteString(conn, "a")
		expect(t, <-results, `null`)
		conn.Close()
		if err := <-results; !errors.Is(err, net.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestADialThatCannotWorkSaysWhy(t *testing.T) {
	refuses := func(network, address, words string) {
		if conn, err := hostnet.Dial(network, address); conn != nil || err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("for %s %s, got %v", network, address, err)
		}
	}
	refuses("tcp", "db.test:5432", "only in a pass or an action")
	newFixture(t).during(func() {
		refuses("tcp", "db.test:25", "not allowed")
		refuses("udp", "db.test:5432", "unknown network udp")
		refuses("tcp", "db.test", "missing port")
		refuses("tcp", "db.test:70000", `the port "70000"`)
	})
}
