package creator

import (
	"context"
	"encoding/json"
	"hash"
	"iter"
	"slices"

	"github.com/golang/snappy"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// The largest answer that is kept for an idempotency key, before and after it is
// compressed. A repeat of a larger request finds the same links by their retry tokens.
const (
	maxAnswerText  = 16 << 20
	maxAnswerBytes = 4 << 20
)

// createOnce is create for a request with an idempotency key.
func (s *Service) createOnce(ctx context.Context, c caller, request link.CreateRequest) ([]link.Result, error) {
	record, err := controldb.ClaimLargeRequest(ctx, s.cfg.Store, c.WorkspaceID, request.IdempotencyKey, func(body hash.Hash) {
		for piece := range jsonPieces(request.Drafts) {
			body.Write(piece)
		}
	})
	if err != nil {
		return nil, err
	}
	if record.Answer != nil {
		return unpackAnswer(record.Answer)
	}
	answer, err := s.create(ctx, c, request.Drafts, record.RetryKey)
	if err != nil || slices.ContainsFunc(answer, func(r link.Result) bool { return r.Err != nil && transient(r.Err) }) {
		return answer, err
	}
	if saved := packAnswer(answer); saved != nil {
		err = controldb.SaveAnswer(ctx, s.cfg.Store.Control(), record, saved)
	}
	return answer, err
}

// packAnswer returns nil for one that is too large to keep.
func packAnswer(answer []link.Result) []byte {
	var text []byte
	for piece := range jsonPieces(answer) {
		if text = append(text, piece...); len(text) > maxAnswerText {
			return nil
		}
	}
	if saved := snappy.Encode(nil, text); len(saved) <= maxAnswerBytes {
		return saved
	}
	return nil
}

func unpackAnswer(saved []byte) (answer []link.Result, err error) {
	text, err := snappy.Decode(nil, saved)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &answer)
	for i := range answer {
		answer[i].Link.NumberByPosition()
	}
	return answer, err
}

// jsonPieces yields what json.Marshal gives for a list, an item at a time.
func jsonPieces[T link.Draft | link.Result](list []T) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if len(list) == 0 {
			text, _ := json.Marshal(list)
			yield(text)
			return
		}
		before := []byte("[")
		for i := range list {
			text, _ := json.Marshal(&list[i]) // holds nothing that can fail to encode
			if !yield(before) || !yield(text) {
				return
			}
			before = []byte(",")
		}
		yield([]byte("]"))
	}
}
