"""Checks that all that proto/idb.proto declares is declared alike in Meta's client.

Ours is a subset, so what only theirs declares is no difference.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

# A full name, and all that the wire depends on about it.
Declaration = tuple[str, str]


def compile_proto(proto: Path) -> FileDescriptorProto:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "descriptors")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{proto.parent}"]
        subprocess.run([*protoc, f"--descriptor_set_out={output}", proto], check=True)
        return FileDescriptorSet.FromString(output.read_bytes()).file[0]


def metas_descriptor() -> FileDescriptorProto:
    # The package has no type information to import.
    module = importlib.import_module("idb.grpc.idb_pb2")
    return FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)


def declarations(file: FileDescriptorProto) -> Iterator[Declaration]:
    yield "syntax", file.syntax
    for service in file.service:
        for method in service.method:
            takes = "stream " * method.client_streaming + method.input_type
            gives = "stream " * method.server_streaming + method.output_type
            yield f"{file.package}.{service.name}/{method.name}", f"{takes} -> {gives}"
    yield from in_enums(file.package, file.enum_type)
    yield from in_messages(file.package, file.message_type)


def in_messages(scope: str, messages: Iterable[DescriptorProto]) -> Iterator[Declaration]:
    for message in messages:
        name = f"{scope}.{message.name}"
        yield name, "message"
        for field in message.field:
            label = FieldDescriptorProto.Label.Name(field.label)
            kind = FieldDescriptorProto.Type.Name(field.type) + field.type_name
            shape = f"{label} {kind} = {field.number}"
            if field.HasField("oneof_index"):
                shape += f" in oneof {message.oneof_decl[field.oneof_index].name}"
            yield f"{name}.{field.name}", shape
        yield from in_enums(name, message.enum_type)
        yield from in_messages(name, message.nested_type)


def in_enums(scope: str, enums: Iterable[EnumDescriptorProto]) -> Iterator[Declaration]:
    for enum in enums:
        for value in enum.value:
            yield f"{scope}.{enum.name}.{value.name}", str(value.number)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proto", type=Path)
    ours = dict(declarations(compile_proto(parser.parse_args().proto.resolve())))
    theirs = dict(declarations(metas_descriptor()))
    differing = [name for name in ours if ours[name] != theirs.get(name)]
    for name in differing:
        print(f"{name}\n  ours:   {ours[name]}\n  fb-idb: {theirs.get(name, 'missing')}")
    print(f"{len(ours) - len(differing)} of {len(ours)} declarations match fb-idb")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
