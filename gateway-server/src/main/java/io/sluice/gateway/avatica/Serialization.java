package io.sluice.gateway.avatica;

import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.proto.Common;
import org.apache.calcite.avatica.proto.Requests;
import org.apache.calcite.avatica.remote.JsonService;
import org.apache.calcite.avatica.remote.ProtobufTranslation;
import org.apache.calcite.avatica.remote.ProtobufTranslationImpl;
import org.apache.calcite.avatica.remote.Service;

/**
 * Avatica's two encodings. Both drop the signature that an execute request repeats: it is not
 * needed, and Avatica would load whichever class it names.
 */
public enum Serialization {
  JSON("application/json;charset=utf-8") {
    @Override
    public Service.Request decode(byte[] message) throws IOException {
      Service.Request request = JSON_READER.readValue(message, Service.Request.class);
      if (request == null) {
        throw new IOException("it is null");
      }
      return request;
    }

    @Override
    public byte[] encode(Service.Response response) throws IOException {
      return JsonService.MAPPER.writeValueAsBytes(response);
    }
  },
  PROTOBUF("application/octet-stream") {
    @Override
    public Service.Request decode(byte[] message) throws IOException {
      Common.WireMessage wire = Common.WireMessage.parseFrom(message);
      if (!wire.getName().equals(Requests.ExecuteRequest.class.getName())) {
        return TRANSLATION.parseRequest(message);
      }
      Requests.ExecuteRequest.Builder execute =
          Requests.ExecuteRequest.parseFrom(wire.getWrappedMessage()).toBuilder();
      execute.getStatementHandleBuilder().clearSignature();
      return TRANSLATION.parseRequest(
          wire.toBuilder().setWrappedMessage(execute.build().toByteString()).build().toByteArray());
    }

    @Override
    public byte[] encode(Service.Response response) throws IOException {
      return TRANSLATION.serializeResponse(response);
    }
  };

  @JsonIgnoreType
  private interface Ignored {}

  private static final ObjectMapper JSON_READER =
      JsonService.MAPPER
          .copy()
          .addMixIn(Meta.Signature.class, Ignored.class)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  private static final ProtobufTranslation TRANSLATION = new ProtobufTranslationImpl();

  /** A protobuf request opens with a tag and a length, then the name of its class. */
  private static final int CLASS_NAME_START = 2;

  private static final byte[] CLASS_NAME_PREFIX = "org.apache.".getBytes(StandardCharsets.US_ASCII);

  private final String contentType;

  Serialization(String contentType) {
    this.contentType = contentType;
  }

  /** Judges by the message, since stock clients send the same content type for both. */
  public static Serialization of(byte[] message) {
    int end = CLASS_NAME_START + CLASS_NAME_PREFIX.length;
    return message.length >= end
            && Arrays.equals(
                message, CLASS_NAME_START, end, CLASS_NAME_PREFIX, 0, CLASS_NAME_PREFIX.length)
        ? PROTOBUF
        : JSON;
  }

  /** Has Jackson study the protocol's classes, which a first client would otherwise wait for. */
  public static void warmUp() {
    try {
      JSON.decode(JSON_READER.writeValueAsBytes(new Service.OpenConnectionRequest("", Map.of())));
      JSON.encode(new Service.OpenConnectionResponse());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String contentType() {
    return contentType;
  }

  public abstract Service.Request decode(byte[] message) throws IOException;

  public abstract byte[] encode(Service.Response response) throws IOException;
}
