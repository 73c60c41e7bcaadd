package rpc

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/link"
)

// settingsFrom reads a message that has a field for each of link.Options.
func settingsFrom(message proto.Message) (s link.Settings) {
	m := message.ProtoReflect()
	for _, o := range link.Options {
		if field := m.Descriptor().Fields().ByName(protoreflect.Name(o.Name)); m.Has(field) {
			readOption(o.Of(&s), m.Get(field))
		}
	}
	return s
}

func readOption(option any, v protoreflect.Value) {
	switch option := option.(type) {
	case *string:
		*option = v.String()
	case *link.URL:
		*option = link.URL(v.String())
	case *bool:
		*option = v.Bool()
	case *link.Status:
		*option = link.Status(v.Int())
	case *link.Limit:
		*option = link.Limit(v.Int())
	case *link.Time:
		*option = link.Time(millis(v.Message().Interface().(*timestamppb.Timestamp)))
	case *[]string:
		*option = listFrom(v.List(), protoreflect.Value.String)
	case *link.Preview:
		m := v.Message().Interface().(*pb.Preview)
		*option = link.Preview{Title: m.GetTitle(), Description: m.GetDescription(), Image: m.GetImage()}
	case *[]link.Rule:
		*option = listFrom(v.List(), ruleFrom)
	case *[]link.Variant:
		*option = listFrom(v.List(), variantFrom)
	default:
		panic(fmt.Sprintf("rpc: cannot read an option of the type %T", option))
	}
}

// putSettings is the inverse of settingsFrom.
func putSettings(message proto.Message, s *link.Settings) {
	m := message.ProtoReflect()
	for _, o := range link.Options {
		field := m.Descriptor().Fields().ByName(protoreflect.Name(o.Name))
		switch option := o.Of(s).(type) {
		case *string:
			m.Set(field, protoreflect.ValueOfString(*option))
		case *link.URL:
			m.Set(field, protoreflect.ValueOfString(string(*option)))
		case *bool:
			m.Set(field, protoreflect.ValueOfBool(*option))
		case *link.Status:
			m.Set(field, protoreflect.ValueOfInt32(narrow(int(*option))))
		case *link.Limit:
			m.Set(field, protoreflect.ValueOfInt64(int64(*option)))
		case *link.Time:
			if *option != 0 {
				m.Set(field, protoreflect.ValueOfMessage(timestamp(int64(*option)).ProtoReflect()))
			}
		case *[]string:
			putList(m, field, *option, protoreflect.ValueOfString)
		case *link.Preview:
			if !option.IsZero() {
				card := &pb.Preview{Title: option.Title, Description: option.Description, Image: option.Image}
				m.Set(field, protoreflect.ValueOfMessage(card.ProtoReflect()))
			}
		case *[]link.Rule:
			putList(m, field, *option, ruleTo)
		case *[]link.Variant:
			putList(m, field, *option, variantTo)
		default:
			panic(fmt.Sprintf("rpc: cannot write an option of the type %T", option))
		}
	}
}

func listFrom[T any](list protoreflect.List, convert func(protoreflect.Value) T) []T {
	items := make([]T, list.Len())
	for i := range items {
		items[i] = convert(list.Get(i))
	}
	return items
}

func putList[T any](m protoreflect.Message, field protoreflect.FieldDescriptor, items []T, convert func(T) protoreflect.Value) {
	if len(items) == 0 {
		return
	}
	list := m.Mutable(field).List()
	for _, item := range items {
		list.Append(convert(item))
	}
}

func ruleFrom(v protoreflect.Value) link.Rule {
	m := v.Message().Interface().(*pb.Rule)
	w := m.GetWhen()
	when := link.Condition{Device: w.GetDevice(), OS: w.GetOs(), App: w.GetApp(), Country: w.GetCountry(), Language: w.GetLanguage()}
	return link.Rule{ID: int(m.GetId()), When: when, URL: m.GetUrl()}
}

func ruleTo(rule link.Rule) protoreflect.Value {
	w := rule.When
	when := &pb.Condition{Device: w.Device, Os: w.OS, App: w.App, Country: w.Country, Language: w.Language}
	return protoreflect.ValueOfMessage((&pb.Rule{Id: narrow(rule.ID), When: when, Url: rule.URL}).ProtoReflect())
}

func variantFrom(v protoreflect.Value) link.Variant {
	m := v.Message().Interface().(*pb.Variant)
	return link.Variant{ID: int(m.GetId()), URL: m.GetUrl(), Weight: int(m.GetWeight())}
}

func variantTo(v link.Variant) protoreflect.Value {
	return protoreflect.ValueOfMessage((&pb.Variant{Id: narrow(v.ID), Url: v.URL, Weight: narrow(v.Weight)}).ProtoReflect())
}
