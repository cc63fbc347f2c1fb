// Command jobs is the job benchmark. It lets a model in a shell do an MSP's jobs through the compact surface,
// checks each outcome against the sandbox's data, and counts the calls and the bytes that came back.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

const usage = `usage:
  jobs serve [-binary PATH] DIR   keep the jobs' servers behind a socket in DIR, until interrupted
  jobs begin DIR JOB              print the date, the server's instructions and tools, and the user's words
  jobs call DIR JOB TOOL          call a tool with the JSON arguments on stdin
  jobs finish DIR JOB             give the user the answer on stdin; from a line that starts with "Remarks:", it is not checked
  jobs score DIR [SET]            print each job's verdict, and the totals
  jobs show DIR JOB               print a job's transcript
  jobs key SET                    print a set's jobs, and what each expects
The sets are tuning (t01 to t40, f01 to f20, m01 to m20, n01 to n20, p01 to p20, r01 to r20), questions (q01 to q40) and measured (s01 to s20)`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdin, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout io.Writer) error {
	if len(args) < 2 {
		return errors.New(usage)
	}
	command, args := args[0], args[1:]
	switch {
	case command == "serve":
		flags := flag.NewFlagSet("serve", flag.ContinueOnError)
		binary := flags.String("binary", "scalepad-mcp", "the server to measure")
		if flags.Parse(args) != nil || flags.NArg() != 1 {
			return errors.New(usage)
		}
		return serve(ctx, flags.Arg(0), *binary)
	case command == "begin" && len(args) == 2:
		return send(ctx, args[0], args[1]+"/begin", nil, stdout)
	case command == "call" && len(args) == 3:
		return send(ctx, args[0], args[1]+"/call/"+args[2], stdin, stdout)
	case command == "finish" && len(args) == 2:
		return send(ctx, args[0], args[1]+"/finish", stdin, stdout)
	case command == "score" && len(args) == 1:
		return score(stdout, args[0], setNames()...)
	case command == "score" && len(args) == 2:
		return score(stdout, args[0], args[1])
	case command == "show" && len(args) == 2:
		return show(stdout, args[0], args[1])
	case command == "key" && len(args) == 1:
		return printKey(stdout, args[0])
	}
	return errors.New(usage)
}
