"""Protocol buffer classes for the messages that left TensorFlow with contrib."""

from typing import Callable, Dict, Type

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from tensorflow.python.framework import ops

from tf1compat._types import Message

_Field = descriptor_pb2.FieldDescriptorProto

register_collection = ops.register_proto_function


def describe(name: str, *fields: str, one_of: str = "") -> Message:
    """A message from lines like "repeated uint32 tensor_shape = 4". A capitalized type is another message."""
    message = descriptor_pb2.DescriptorProto(name=name)
    if one_of:
        message.oneof_decl.add(name=one_of)
    for line in fields:
        *repeated, kind, field_name, _, number = line.split()
        field = message.field.add(name=field_name, number=int(number))
        field.label = _Field.LABEL_REPEATED if repeated else _Field.LABEL_OPTIONAL
        if kind[0].isupper():
            field.type, field.type_name = _Field.TYPE_MESSAGE, f".tensorflow.{kind}"
        else:
            field.type = getattr(_Field, f"TYPE_{kind.upper()}")
        if one_of:
            field.oneof_index = 0
    return message


def classes(*messages: Message) -> Dict[str, Type[Message]]:
    """The classes of described messages, in a pool of their own so that no other definition can clash."""
    file = descriptor_pb2.FileDescriptorProto(name="contrib.proto", package="tensorflow", syntax="proto3")
    file.message_type.extend(messages)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    make: Callable[[object], Type[Message]]
    make = getattr(message_factory, "GetMessageClass", None) or message_factory.MessageFactory(pool).GetPrototype
    return {message.name: make(pool.FindMessageTypeByName(f"tensorflow.{message.name}")) for message in messages}
