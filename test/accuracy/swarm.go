package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// swarm is one node in this process, with a domain for each list of files.
type swarm struct {
	node    *moot.Node
	data    string
	owner   *client.Client
	domains map[string]*client.Client
}

func startSwarm(ctx context.Context) (*swarm, error) {
	data, err := os.MkdirTemp("", "moot-accuracy-")
	if err != nil {
		return nil, err
	}
	node, err := moot.Start(ctx, moot.Config{DataDir: data, HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(data))
	}
	s := &swarm{node: node, data: data, domains: map[string]*client.Client{}}
	if err := node.Ready(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	token, err := node.OwnerToken()
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.owner = client.New(node.As(token), contracts.DefaultDomain)
	return s, nil
}

func (s *swarm) close() error { return errors.Join(s.node.Close(), os.RemoveAll(s.data)) }

func (s *swarm) domainWith(ctx context.Context, files []string) (*client.Client, error) {
	list := strings.Join(files, "\n")
	if domain := s.domains[list]; domain != nil {
		return domain, nil
	}
	name := fmt.Sprint("set-", len(s.domains))
	if _, err := s.owner.DomainCreate(ctx, contracts.CreateDomain{Name: name, Admin: "owner"}); err != nil {
		return nil, err
	}
	domain := s.owner.In(name)
	for _, path := range files {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		_, err = domain.TableUpload(ctx, contracts.UploadTable{Name: strings.TrimSuffix(filepath.Base(path), ".csv")}, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("upload %s: %w", path, err)
		}
	}
	s.domains[list] = domain
	return domain, nil
}

type reply struct {
	answered bool
	sentence string
	rows     [][]string
}

// ask gives an error for a fault, so that none passes for a rightly declined question.
func (s *swarm) ask(ctx context.Context, files []string, text string) (reply, error) {
	domain, err := s.domainWith(ctx, files)
	if err != nil {
		return reply{}, err
	}
	out, err := domain.QuestionAsk(ctx, contracts.AskQuestion{Text: text})
	if err != nil {
		return reply{}, err
	}
	result := out.Result
	if result.ResultStatus != contracts.ResultOK && result.ResultStatus != contracts.ResultNeedsUser && result.Reason != contracts.ReasonDeclined {
		return reply{}, fmt.Errorf("it was neither answered nor declined: %+v", result)
	}
	var answer contracts.QueryAnswer
	if err := json.Unmarshal(result.ResultPayload, &answer); err != nil {
		return reply{}, err
	}
	got := reply{answered: result.ResultStatus == contracts.ResultOK, sentence: answer.Answer + answer.Question}
	for _, cells := range answer.Rows {
		row := make([]string, len(cells))
		for i, cell := range cells {
			if json.Unmarshal(cell, &row[i]) != nil {
				row[i] = string(cell)
			}
		}
		got.rows = append(got.rows, row)
	}
	return got, nil
}
