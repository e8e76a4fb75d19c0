package io.sluice.connectors.format.protobuf;

import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.squareup.wire.schema.CoreLoader;
import com.squareup.wire.schema.CoreLoaderKt;
import com.squareup.wire.schema.ErrorCollector;
import com.squareup.wire.schema.Linker;
import com.squareup.wire.schema.Loader;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.ProtoFile;
import com.squareup.wire.schema.Schema;
import com.squareup.wire.schema.internal.SchemaEncoder;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns .proto text into descriptors, without protoc. */
public final class ProtoFiles {
  private static final String SUFFIX = ".proto";

  private final Function<String, Optional<String>> textsByPath;
  private final Map<String, ProtoFile> parsed = new LinkedHashMap<>();
  private final Map<String, FileDescriptor> built = new HashMap<>();

  private ProtoFiles(Function<String, Optional<String>> textsByPath) {
    this.textsByPath = textsByPath;
  }

  /**
   * Reads a schema, or refuses it with the cause.
   *
   * @param schemas the text of other schemas by name, for imports
   */
  public static FileDescriptor compile(
      String name, String text, Function<String, Optional<String>> schemas) {
    return compile(name, text, new ProtoFiles(path -> schemas.apply(schemaName(path))));
  }

  /** As {@link #compile}, with the text of each import under its whole path. */
  public static FileDescriptor compileByPaths(
      String name, String text, Map<String, String> imports) {
    return compile(name, text, new ProtoFiles(path -> Optional.ofNullable(imports.get(path))));
  }

  /** The name of the schema that is imported by this path. */
  public static String schemaName(String path) {
    return path.substring(path.lastIndexOf('/') + 1).replace(SUFFIX, "");
  }

  /** Whether the path is of one of Google's types, which nobody has to register. */
  public static boolean isWellKnown(String path) {
    return CoreLoaderKt.isWireRuntimeProto(path);
  }

  private static FileDescriptor compile(String name, String text, ProtoFiles files) {
    try {
      files.parse(name + SUFFIX, text);
      Schema schema =
          new Linker(files.new ParsedFiles(), new ErrorCollector(), true, true)
              .link(List.copyOf(files.parsed.values()));
      return files.build(name + SUFFIX, schema);
    } catch (IOException | DescriptorValidationException | RuntimeException e) {
      throw invalid(name, Objects.requireNonNullElse(e.getMessage(), e.toString()));
    } catch (StackOverflowError e) {
      throw invalid(name, "it is nested too deeply, or its imports form a cycle");
    }
  }

  private void parse(String path, String text) {
    String withoutMark = text.startsWith("\uFEFF") ? text.substring(1) : text;
    ProtoFile file =
        ProtoFile.Companion.get(ProtoParser.Companion.parse(Location.get(path), withoutMark));
    parsed.put(path, file);
    for (String imported :
        Stream.concat(file.getImports().stream(), file.getPublicImports().stream()).toList()) {
      if (!parsed.containsKey(imported) && !isWellKnown(imported)) {
        parse(
            imported,
            textsByPath
                .apply(imported)
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            "it imports %s; register that as the schema %s first"
                                .formatted(imported, schemaName(imported)))));
      }
    }
  }

  private FileDescriptor build(String path, Schema schema)
      throws IOException, DescriptorValidationException {
    if (path.equals(DescriptorProtos.getDescriptor().getName())) {
      return DescriptorProtos.getDescriptor();
    }
    FileDescriptor descriptor = built.get(path);
    if (descriptor == null) {
      FileDescriptorProto file =
          FileDescriptorProto.parseFrom(
              new SchemaEncoder(schema).encode(schema.protoFile(path)).toByteArray());
      List<FileDescriptor> dependencies = new ArrayList<>();
      for (String imported : file.getDependencyList()) {
        dependencies.add(build(imported, schema));
      }
      descriptor = FileDescriptor.buildFrom(file, dependencies.toArray(FileDescriptor[]::new));
      built.put(path, descriptor);
    }
    return descriptor;
  }

  private static SluiceException invalid(String name, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_DEFINITION, "The protobuf schema " + name + " is not valid: " + reason);
  }

  private final class ParsedFiles implements Loader {
    @Override
    public ProtoFile load(String path) {
      ProtoFile file = parsed.get(path);
      return file == null ? CoreLoader.INSTANCE.load(path) : file;
    }

    @Override
    public Loader withErrors(ErrorCollector errors) {
      return this;
    }
  }
}
