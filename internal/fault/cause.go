package fault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"
	"syscall"
)

// Cause describes for the log the errors that err wraps, such as "*url.Error: dial: *os.SyscallError: connection refused".
// An error's text may hold a URL, a path or a record, so only types and the standard library's fixed words are shown.
// It is empty for an Error that has no cause.
func Cause(err error) string {
	var chain []string
	for ; err != nil; err = errors.Unwrap(err) {
		if word := safeWord(err); word != "" {
			chain = append(chain, word)
		}
	}
	return strings.Join(chain, ": ")
}

//nolint:errorlint // it describes one link of the chain, not what that link wraps
func safeWord(err error) string {
	switch err := err.(type) {
	case *Error:
		return ""
	case syscall.Errno:
		return err.Error()
	case *net.OpError:
		return err.Op
	case *fs.PathError:
		return err.Op
	}
	switch err {
	case context.Canceled, context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF, net.ErrClosed:
		return err.Error()
	}
	return fmt.Sprintf("%T", err)
}
