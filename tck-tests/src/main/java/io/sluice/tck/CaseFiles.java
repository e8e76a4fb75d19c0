package io.sluice.tck;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds and parses case files. */
public final class CaseFiles {
  private CaseFiles() {}

  /** The {@code .case} files at or under a path, sorted. */
  public static List<Path> under(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return files.filter(file -> file.toString().endsWith(".case")).sorted().toList();
    }
  }

  static List<Block> parse(Path file, String brokerUrl) throws CaseFailure {
    List<String> lines;
    try {
      lines = Files.readString(file).replace("${broker}", brokerUrl).lines().toList();
    } catch (IOException e) {
      throw new CaseFailure(file, 1, "cannot be read as UTF-8: " + e);
    }
    List<Block> blocks = new ArrayList<>();
    int index = 0;
    while (index < lines.size()) {
      int first = index++;
      if (!lines.get(first).isBlank() && !lines.get(first).startsWith("#")) {
        while (index < lines.size() && !lines.get(index).isBlank()) {
          index++;
        }
        blocks.add(block(file, first + 1, lines.get(first), lines.subList(first + 1, index)));
      }
    }
    if (blocks.isEmpty()) {
      throw new CaseFailure(file, 1, "has no blocks");
    }
    return blocks;
  }

  private static Block block(Path file, int line, String heading, List<String> body)
      throws CaseFailure {
    List<String> words = List.of(heading.strip().split("\\s+"));
    Block.Kind kind =
        Stream.of(Block.Kind.values())
            .filter(candidate -> candidate.word().equals(words.get(0)))
            .findFirst()
            .orElseThrow(
                () ->
                    new CaseFailure(
                        file,
                        line,
                        "'%s' starts no block. Write one of %s"
                            .formatted(
                                words.get(0),
                                Stream.of(Block.Kind.values()).map(Block.Kind::word).toList())));
    Block block = new Block(file, line, kind, words.subList(1, words.size()), body);
    if (!kind.arguments.matcher(String.join(" ", block.arguments())).matches()) {
      throw block.failure("write '" + kind.usage + "'");
    }
    if (kind.hasBody == body.isEmpty()) {
      throw block.failure(
          kind.word() + (kind.hasBody ? " needs lines after it" : " takes no lines after it"));
    }
    if (kind == Block.Kind.QUERY && !body.contains(Block.ROWS_SEPARATOR)) {
      throw block.failure("query needs a line " + Block.ROWS_SEPARATOR + " before its rows");
    }
    return block;
  }
}
