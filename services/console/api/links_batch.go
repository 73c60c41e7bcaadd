package api

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	maxBatchBytes = 96 << 20 // 10,000 URLs of the greatest length
	// A batch of over maxWholeBytes is created in parts, so that only one part at a
	// time is decoded, here and in a creator. Stored idempotency keys depend on both.
	maxWholeBytes = 8 << 20
	maxPartBytes  = 2 << 20
	// answerBytes is about what a link's answer has beyond what was sent.
	answerBytes = 512
)

type resultJSON struct {
	Link   any          `json:"link,omitempty"`
	Reused bool         `json:"reused,omitempty"`
	Error  *problemJSON `json:"error,omitempty"`
}

// part is some links of a batch, not yet decoded.
type part struct {
	bodies []json.RawMessage
	bytes  int
	key    string
}

func (h linkRoutes) createBatch(ctx context.Context, c *Call) error {
	parts, err := h.readParts(ctx, c)
	if err != nil {
		return err
	}
	answer := net.Buffers{[]byte(`{"results":[`)}
	var failure error
	for i, p := range parts {
		parts[i] = part{} // its answer takes its place in memory
		var results []byte
		if failure == nil {
			results, failure = h.createPart(ctx, c.Actor, p)
		}
		if failure != nil && i == 0 {
			return failure
		}
		if failure != nil {
			results = encodeResults(len(p.bodies), func(int) resultJSON { return resultJSON{Error: problemOf(problem.From(failure))} })
		}
		if i > 0 {
			answer = append(answer, []byte(","))
		}
		answer = append(answer, results)
	}
	answer = append(answer, []byte("]}\n"))
	length := 0
	for _, piece := range answer {
		length += len(piece)
	}
	c.SetStatusCode(http.StatusOK)
	c.SetContentType("application/json")
	c.SetBodyStream(&answer, length)
	return nil
}

// createPart returns the part's results as JSON, with commas between them.
func (h linkRoutes) createPart(ctx context.Context, actor account.Actor, p part) ([]byte, error) {
	done, err := h.turns.Wait(ctx, p.bytes, len(p.bodies))
	if err != nil {
		return nil, err
	}
	defer done()
	refusals, drafts := make([]error, len(p.bodies)), make([]link.Draft, len(p.bodies))
	for i, body := range p.bodies {
		if drafts[i], refusals[i] = decodeDraft(body); refusals[i] != nil {
			// A stand-in, refused for having no URL, makes the item part of what
			// an idempotency key stands for.
			drafts[i] = link.Draft{Settings: link.Settings{Title: fmt.Sprintf("%x", sha256.Sum256(body))}}
		}
	}
	clear(p.bodies)
	results, err := h.links.CreateBatch(ctx, actor, drafts, p.key)
	if err != nil {
		return nil, err
	}
	return encodeResults(len(results), func(i int) resultJSON {
		switch result := &results[i]; {
		case refusals[i] != nil:
			return resultJSON{Error: problemOf(problem.From(refusals[i]))}
		case result.Err != nil:
			return resultJSON{Error: problemOf(result.Err)}
		default:
			return resultJSON{Link: linkOf(result.Link), Reused: result.Reused}
		}
	}), nil
}

func encodeResults(n int, result func(i int) resultJSON) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for i := range n {
		if i > 0 {
			text.WriteByte(',')
		}
		_ = encoder.Encode(result(i)) // strings, numbers and checked times always encode
		text.Truncate(text.Len() - len("\n"))
	}
	return bytes.Clone(text.Bytes()) // without the room to grow
}

// readParts returns at least one part.
func (h linkRoutes) readParts(ctx context.Context, c *Call) ([]part, error) {
	// Checked here too, so that nobody who may not write makes us read so much.
	if err := c.Actor.Require(account.Editor); err != nil {
		return nil, err
	}
	whole := part{key: c.IdempotencyKey()}
	err := httpserver.HoldBody(c.RequestContext, maxBatchBytes, inflight.Batches, func(body io.Reader, share *inflight.Share) (err error) {
		if whole.bodies, err = readBatch(body); err != nil || len(whole.bodies)*answerBytes <= inflight.Small {
			return err
		}
		return share.Grow(len(whole.bodies) * answerBytes)
	})
	if err != nil {
		return nil, err
	}
	for _, body := range whole.bodies {
		whole.bytes += len(body)
	}
	if whole.bytes <= maxWholeBytes {
		return []part{whole}, nil
	}
	parts := split(whole.bodies)
	if whole.key == "" {
		return parts, nil
	}
	digest := sha256.New()
	for _, body := range whole.bodies {
		digest.Write(body)
	}
	prefix, err := h.links.PartsKey(ctx, c.Actor, whole.key, digest.Sum(nil))
	for i := range parts {
		parts[i].key = fmt.Sprint(prefix, "/", i)
	}
	return parts, err
}

func split(bodies []json.RawMessage) (parts []part) {
	for _, body := range bodies {
		if len(parts) == 0 || parts[len(parts)-1].bytes+len(body) > maxPartBytes {
			parts = append(parts, part{})
		}
		last := &parts[len(parts)-1]
		last.bodies, last.bytes = append(last.bodies, body), last.bytes+len(body)
	}
	return parts
}

// readBatch reads {"links": [...]} a link at a time, where decodeJSON would hold
// the whole text three times over.
func readBatch(body io.Reader) (links []json.RawMessage, err error) {
	text := bufio.NewReaderSize(body, 32<<10)
	if start, _ := text.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = text.Discard(len(byteOrderMark))
	}
	decoder := json.NewDecoder(text)
	if open, err := decoder.Token(); err != nil {
		return nil, jsonProblem(err)
	} else if open != json.Delim('{') {
		return nil, problem.New(problem.Invalid, "wrong_type", "expected a JSON object with a list of links")
	}
	for {
		name, err := decoder.Token()
		if err != nil {
			return nil, withinJSON(err)
		}
		if name == json.Delim('}') {
			break
		}
		if !strings.EqualFold(fmt.Sprint(name), "links") {
			return nil, problem.New(problem.Invalid, "unknown_field", "{name:.64q} is not a field of this request", name)
		}
		if links, err = readLinks(decoder); err != nil {
			return nil, withinJSON(err)
		}
	}
	if err := endOfJSON(decoder); err != nil {
		return nil, err
	}
	if links == nil {
		return nil, problem.Field("links", "missing_field", "a list of links is needed")
	}
	return links, nil
}

func readLinks(decoder *json.Decoder) ([]json.RawMessage, error) {
	if open, err := decoder.Token(); err != nil {
		return nil, err
	} else if open != json.Delim('[') {
		return nil, problem.Field("links", "wrong_type", "must be a list")
	}
	links := []json.RawMessage{}
	for decoder.More() {
		if len(links) == link.MaxBatch {
			return nil, link.BatchTooLarge()
		}
		var body json.RawMessage
		if err := decoder.Decode(&body); err != nil {
			return nil, err
		}
		if !utf8.Valid(body) {
			return nil, malformed("is not valid UTF-8")
		}
		links = append(links, body)
	}
	_, err := decoder.Token()
	return links, err
}

// withinJSON is jsonProblem where the text may not end.
func withinJSON(err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return jsonProblem(err)
}
