package io.sluice.connectors.format.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.WireFormat;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses each whole message, so that its fate is the same whichever fields are read. */
final class WireMessages {
  private WireMessages() {}

  /** Rejects a payload that is no message of the type. */
  static DynamicMessage parse(Descriptor type, byte[] payload) {
    try {
      DynamicMessage message = DynamicMessage.newBuilder(type).mergeFrom(payload).buildPartial();
      FieldDescriptor setAside = findSetAside(message);
      if (setAside != null) {
        message = withOpenEnums(DynamicMessage.newBuilder(type), ByteString.copyFrom(payload));
        setAside = findSetAside(message);
      }
      if (setAside != null) {
        throw reject(type, "the value of the field " + setAside.getName() + " is not of its type");
      }
      if (!message.isInitialized()) {
        throw reject(
            type,
            "Message missing required fields: "
                + String.join(", ", message.findInitializationErrors()));
      }
      return message;
    } catch (IOException e) {
      throw reject(type, String.valueOf(e.getMessage()));
    }
  }

  /**
   * Protobuf sets aside a known field of the wrong type, and a value that a proto2 enum lacks. The
   * field would then read as its default.
   */
  private static @Nullable FieldDescriptor findSetAside(DynamicMessage message) {
    Descriptor descriptor = message.getDescriptorForType();
    for (int number : message.getUnknownFields().asMap().keySet()) {
      FieldDescriptor field = descriptor.findFieldByNumber(number);
      if (field != null) {
        return field;
      }
    }
    for (FieldDescriptor field : descriptor.getFields()) {
      if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
          && (field.isRepeated() || message.hasField(field))) {
        Object value = message.getField(field);
        for (Object part : field.isRepeated() ? (List<?>) value : List.of(value)) {
          FieldDescriptor inner = findSetAside((DynamicMessage) part);
          if (inner != null) {
            return inner;
          }
        }
      }
    }
    return null;
  }

  /**
   * Parses bytes that protobuf has found well formed, and keeps every enum's value as proto3 does.
   */
  private static DynamicMessage withOpenEnums(DynamicMessage.Builder message, ByteString bytes)
      throws IOException {
    CodedInputStream input = bytes.newCodedInput();
    input.enableAliasing(true);
    while (!input.isAtEnd()) {
      int start = input.getTotalBytesRead();
      int tag = input.readTag();
      int wireType = WireFormat.getTagWireType(tag);
      boolean delimited = wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED;
      FieldDescriptor field =
          message.getDescriptorForType().findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      FieldDescriptor.Type type = field == null ? null : field.getType();
      if (field == null) {
        input.skipField(tag);
      } else if (type == FieldDescriptor.Type.ENUM && wireType == WireFormat.WIRETYPE_VARINT) {
        put(
            message,
            field,
            field.getEnumType().findValueByNumberCreatingIfUnknown(input.readEnum()));
      } else if (type == FieldDescriptor.Type.ENUM && delimited && field.isRepeated()) {
        for (CodedInputStream packed = input.readBytes().newCodedInput(); !packed.isAtEnd(); ) {
          put(
              message,
              field,
              field.getEnumType().findValueByNumberCreatingIfUnknown(packed.readEnum()));
        }
      } else if (type == FieldDescriptor.Type.MESSAGE && delimited) {
        DynamicMessage.Builder inner =
            field.isRepeated()
                ? message.newBuilderForField(field)
                : ((DynamicMessage) message.getField(field)).toBuilder();
        put(message, field, withOpenEnums(inner, input.readBytes()));
      } else {
        input.skipField(tag);
        message.mergeFrom(bytes.substring(start, input.getTotalBytesRead()));
      }
    }
    return message.buildPartial();
  }

  private static void put(DynamicMessage.Builder message, FieldDescriptor field, Object value) {
    if (field.isRepeated()) {
      message.addRepeatedField(field, value);
    } else {
      message.setField(field, value);
    }
  }

  private static SluiceException reject(Descriptor type, String reason) {
    return Payloads.reject("The message is not a protobuf " + type.getName() + ": " + reason);
  }
}
