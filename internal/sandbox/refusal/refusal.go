// Package refusal holds the errors that the sandbox answers with.
package refusal

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Error is one entry of ScalePad's error envelope, with its status.
type Error struct {
	Status     int
	Code       string
	Detail     string
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Code + ": " + e.Detail }

// New makes an error with the code that ScalePad usually gives that status.
func New(status int, format string, args ...any) *Error {
	code := strings.ToUpper(strings.ReplaceAll(http.StatusText(status), " ", "_"))
	switch status {
	case http.StatusPaymentRequired:
		code = "PRODUCT_SUBSCRIPTION_REQUIRED"
	case http.StatusUnprocessableEntity:
		code = "UNPROCESSABLE_CONTENT"
	}
	return &Error{Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// WithCode replaces the usual code.
func (e *Error) WithCode(code string) *Error {
	e.Code = code
	return e
}

// BadRequest refuses a request that breaks the contract. Nothing else is a 400.
func BadRequest(format string, args ...any) *Error {
	return New(http.StatusBadRequest, format, args...)
}

// NotFound refuses an id that names no record of that kind.
func NotFound(kind, id string) *Error {
	return New(http.StatusNotFound, "There is no %s %q.", kind, id)
}

// Unprocessable refuses a well-formed request whose content makes no sense.
func Unprocessable(format string, args ...any) *Error {
	return New(http.StatusUnprocessableEntity, format, args...)
}

// NoData refuses what the contract allows but the sandbox's data cannot
// answer, because ignoring it would give a wrong answer that looks right.
func NoData(what string) *Error {
	return Unprocessable("The sandbox has no data for %s.", what).WithCode("NOT_IN_SANDBOX")
}
