package io.sluice.driver.protocol;

import io.sluice.driver.frame.FrameCodec;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TypeCodec;
import io.sluice.driver.frame.ValueCodec;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.frame.WireReader;
import io.sluice.driver.frame.WireWriter;
import io.sluice.driver.listing.Listing;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes calls. */
public final class CallCodec {
  private static final int DESCRIBE = 0;
  private static final int EXECUTE = 1;
  private static final int EXECUTE_BATCH = 2;
  private static final int DESCRIBE_APPEND = 3;
  private static final int APPEND = 4;
  private static final int FETCH = 5;
  private static final int SUBSCRIBE = 6;
  private static final int LIST_CATALOG = 7;
  private static final int RESUME = 8;
  private static final int END_TRANSACTION = 9;

  private static final ValueType TEXT = ValueType.of(ValueKind.STRING);

  private CallCodec() {}

  public static ByteBuffer encode(Call call) {
    WireWriter out = new WireWriter();
    out.writeByte(Protocol.VERSION);
    out.writeString(call.connection());
    out.writeInt(call.statement());
    out.writeLong(call.serial());
    out.writeInt(call.pollMillis());
    writeRequest(out, call.request());
    CallContext context = call.context();
    if (context != null) {
      out.writeBoolean(context.autoCommit());
      out.writeBoolean(context.readOnly());
      out.writeInt(context.isolation());
      out.writeBoolean(context.transactionLost());
      out.writeBoolean(context.inDoubt());
    }
    return out.finish();
  }

  private static void writeRequest(WireWriter out, Request request) {
    if (request instanceof Request.Fetch fetch) {
      out.writeByte(FETCH);
      out.writeLong(fetch.offset());
      out.writeInt(fetch.maxRows());
      out.writeLong(fetch.warningOffset());
      out.writeBoolean(fetch.midUpdate());
    } else if (request instanceof Request.Subscribe subscribe) {
      out.writeByte(SUBSCRIBE);
      out.writeString(subscribe.sql());
    } else if (request instanceof Request.Resume resume) {
      out.writeByte(RESUME);
      writeRequest(out, resume.query());
      writePoint(out, resume.after());
      out.writeLong(resume.offset());
      out.writeLong(resume.warningOffset());
      out.writeLong(resume.elapsedMillis());
    } else if (request instanceof Request.EndTransaction end) {
      out.writeByte(END_TRANSACTION);
      out.writeBoolean(end.commit());
    } else if (request instanceof Request.Describe describe) {
      out.writeByte(DESCRIBE);
      out.writeString(describe.sql());
    } else if (request instanceof Request.Execute execute) {
      out.writeByte(EXECUTE);
      out.writeString(execute.sql());
      writeArguments(out, execute.arguments());
      out.writeLong(execute.maxRows());
      out.writeLong(execute.timeoutMillis());
    } else if (request instanceof Request.ExecuteBatch batch) {
      out.writeByte(EXECUTE_BATCH);
      out.writeString(batch.sql());
      out.writeList(batch.argumentLists(), arguments -> writeArguments(out, arguments));
    } else if (request instanceof Request.ListCatalog list) {
      out.writeByte(LIST_CATALOG);
      out.writeString(list.listing().name());
      Stream.of(list.catalog(), list.schema(), list.name(), list.column())
          .forEach(pattern -> ValueCodec.writeNullable(out, pattern, TEXT));
      out.writeList(list.tableTypes(), out::writeString);
    } else if (request instanceof Request.DescribeAppend describe) {
      out.writeByte(DESCRIBE_APPEND);
      out.writeString(describe.stream());
    } else {
      Request.Append append = (Request.Append) request;
      out.writeByte(APPEND);
      out.expect(FrameCodec.guessSize(List.of(append.frame())));
      out.writeString(append.stream());
      TypeCodec.writeColumns(out, append.columns());
      FrameCodec.write(out, append.frame(), append.columns());
    }
  }

  public static Call decode(byte[] message) throws ProtocolException {
    WireReader in = new WireReader(message);
    int version = in.readByte();
    if (version != Protocol.VERSION) {
      throw new ProtocolException(
          "it is in version %d of the protocol, and this gateway speaks version %d. Use the driver that came with the gateway"
              .formatted(version, Protocol.VERSION));
    }
    return new Call(
        in.readString(),
        in.readInt(),
        in.readLong(),
        in.readInt(),
        readRequest(in, in.readByte()),
        in.hasMore()
            ? new CallContext(
                in.readBoolean(),
                in.readBoolean(),
                in.readInt(),
                in.readBoolean(),
                in.readBoolean())
            : null);
  }

  static void writePoint(WireWriter out, ResumePoint point) {
    out.writeString(point.subscription());
    out.writeLong(point.position());
  }

  static ResumePoint readPoint(WireReader in) throws ProtocolException {
    return new ResumePoint(in.readString(), in.readLong());
  }

  private static Request readResume(WireReader in) throws ProtocolException {
    int tag = in.readByte();
    if (tag != EXECUTE && tag != SUBSCRIBE) {
      throw new ProtocolException("request " + tag + " cannot be resumed");
    }
    return new Request.Resume(
        readRequest(in, tag), readPoint(in), in.readLong(), in.readLong(), in.readLong());
  }

  private static Request readRequest(WireReader in, int tag) throws ProtocolException {
    return switch (tag) {
      case RESUME -> readResume(in);
      case END_TRANSACTION -> new Request.EndTransaction(in.readBoolean());
      case FETCH -> new Request.Fetch(in.readLong(), in.readInt(), in.readLong(), in.readBoolean());
      case SUBSCRIBE -> new Request.Subscribe(in.readString());
      case DESCRIBE -> new Request.Describe(in.readString());
      case EXECUTE ->
          new Request.Execute(in.readString(), readArguments(in), in.readLong(), in.readLong());
      case EXECUTE_BATCH ->
          new Request.ExecuteBatch(in.readString(), in.readList(() -> readArguments(in)));
      case LIST_CATALOG ->
          new Request.ListCatalog(
              readListing(in),
              readPattern(in),
              readPattern(in),
              readPattern(in),
              readPattern(in),
              in.readList(in::readString));
      case DESCRIBE_APPEND -> new Request.DescribeAppend(in.readString());
      case APPEND -> {
        String stream = in.readString();
        List<NamedType> columns = TypeCodec.readColumns(in);
        yield new Request.Append(stream, columns, FrameCodec.read(in, columns));
      }
      default -> throw new ProtocolException("request " + tag + " is unknown");
    };
  }

  private static Listing readListing(WireReader in) throws ProtocolException {
    String name = in.readString();
    return Stream.of(Listing.values())
        .filter(listing -> listing.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new ProtocolException("the listing " + name + " is unknown"));
  }

  private static @Nullable String readPattern(WireReader in) throws ProtocolException {
    return (String) ValueCodec.readNullable(in, TEXT);
  }

  private static void writeArguments(WireWriter out, List<Argument> arguments) {
    out.writeList(
        arguments,
        argument -> {
          TypeCodec.write(out, argument.type());
          ValueCodec.writeNullable(out, argument.value(), argument.type());
        });
  }

  private static List<Argument> readArguments(WireReader in) throws ProtocolException {
    return in.readList(
        () -> {
          ValueType type = TypeCodec.read(in);
          return new Argument(type, ValueCodec.readNullable(in, type));
        });
  }
}
