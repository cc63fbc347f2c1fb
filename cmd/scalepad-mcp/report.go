package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/files"
	"scalepad-mcp/internal/report/review"
	"scalepad-mcp/internal/value/jsonvalue"
)

type reportCommand struct {
	Client []string `arg:"" optional:"" help:"The client's name or id."`
	All    bool     `help:"Make a review for every client."`
	From   string   `placeholder:"DATE" help:"The period's first day. By default it is the last full quarter."`
	To     string   `placeholder:"DATE" help:"The period's last day."`
	Title  string   `help:"In place of \"Business review\"."`
	Dir    string   `type:"path" help:"The folder to save in, in place of MCP_FILES_DIR."`
}

func (reportCommand) Help() string {
	return `It prints the path of each file, and overwrites none. The exit code is 1 if a review could not be made, or says that part of it could not be read.

Examples:

  scalepad-mcp report Acme Dental
  scalepad-mcp report --all --from 2026-01-01 --to 2026-12-31 --dir reviews`
}

func (c reportCommand) Run(ctx context.Context) error {
	request := review.Request{Client: strings.TrimSpace(strings.Join(c.Client, " ")), From: c.From, To: c.To, Title: c.Title}
	if c.All == (request.Client != "") {
		return exit{exitUsage, "give either a client's name or --all"}
	}
	return withLocalProcess(ctx, func(p *process) (err error) {
		saver := &reviewSaver{folder: cmp.Or(c.Dir, p.cfg.FilesDir), said: map[string]bool{}}
		if c.All {
			err = p.tools.Reports().MakeAll(ctx, access.Local(p.cfg), request, saver.save)
		} else {
			var report *review.Report
			if report, err = p.tools.Reports().Make(ctx, access.Local(p.cfg), request, nil); err == nil {
				err = saver.save(report)
			}
		}
		switch {
		case err != nil:
			failure := fault.From(err)
			message := strings.TrimSpace(failure.Message + " " + failure.Next)
			if failure.Details != nil { // such as the clients that a name could mean
				message += "\n" + string(jsonvalue.Encode(failure.Details))
			}
			return exit{exitFailed, message}
		case saver.flawed > 0:
			return exit{exitFailed, fmt.Sprintf("part of %d of the reviews could not be read; each says so", saver.flawed)}
		default:
			return nil
		}
	})
}

type reviewSaver struct {
	folder string
	said   map[string]bool // the remarks already printed; most reviews of one run have the same ones
	flawed int
}

func (s *reviewSaver) save(report *review.Report) error {
	path, err := files.Save(s.folder, report.File.Name, report.File.Data)
	if err != nil {
		return err
	}
	if len(report.Summary.Failed) > 0 {
		s.flawed++
	}
	for _, remark := range append(report.Summary.Notes, report.Summary.Failed...) {
		if !s.said[remark] {
			s.said[remark] = true
			fmt.Fprintln(os.Stderr, remark)
		}
	}
	_, err = fmt.Println(path)
	return err
}
