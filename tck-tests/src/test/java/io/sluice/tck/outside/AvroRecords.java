package io.sluice.tck.outside;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Avro payloads as Avro's own library writes and reads them. */
public final class AvroRecords {
  private AvroRecords() {}

  /** The record is in Avro's JSON encoding. */
  public static byte[] write(String schemaText, String record) throws IOException {
    Schema schema = new Schema.Parser().parse(schemaText);
    Object datum =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, record));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new GenericDatumWriter<>(schema)
        .write(datum, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  public static String read(String schemaText, byte[] payload) throws IOException {
    return new GenericDatumReader<>(new Schema.Parser().parse(schemaText))
        .read(null, DecoderFactory.get().binaryDecoder(payload, null))
        .toString();
  }

  /** Apostrophes in the fields stand for quotes. */
  public static String schema(String name, String fields) {
    return ("{'type':'record','name':'" + name + "','fields':[" + fields + "]}").replace('\'', '"');
  }
}
