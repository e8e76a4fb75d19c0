package io.sluice.tck.process;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process that a test started, with its output. Closing it kills it. */
public final class Child implements AutoCloseable {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  static final Path SERVER_JAR = ROOT.resolve("gateway-server/target/sluice-server.jar");
  static final Path DRIVER_JAR = ROOT.resolve("driver/target/sluice-jdbc.jar");
  static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Path out = Files.createTempFile("sluice", ".out");
  private final Path errors = Files.createTempFile("sluice", ".err");
  private final Process process;

  public Child(ProcessBuilder builder) throws IOException {
    // The JVM would announce these on standard error.
    builder
        .environment()
        .keySet()
        .removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    process = builder.redirectOutput(out.toFile()).redirectError(errors.toFile()).start();
  }

  public static Child java(Path directory, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Too short a life for the optimising compiler to pay off.
    command.add("-XX:TieredStopAtLevel=1");
    // As bin/sluice does.
    command.add("-Dsun.misc.unsafe.memory.access=allow");
    command.addAll(arguments);
    return new Child(new ProcessBuilder(command).directory(directory.toFile()));
  }

  /** Runs the server jar with arguments separated by spaces. */
  public static Child sluice(Path directory, String arguments) throws IOException {
    return java(
        directory,
        Stream.concat(Stream.of("-jar", SERVER_JAR.toString()), Stream.of(arguments.split(" ")))
            .toList());
  }

  /** Runs a program of the examples module from its source, with nothing but these jars. */
  static Child example(Path directory, List<Path> jars, String name, String url)
      throws IOException {
    String classpath =
        jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    Path source = ROOT.resolve("examples/src/main/java/io/sluice/examples/" + name + ".java");
    return java(directory, List.of("-cp", classpath, source.toString(), url));
  }

  /** Waits for standard output to hold a match, and returns it. */
  public String awaitOutput(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    await().atMost(PATIENCE).until(() -> !process.isAlive() || pattern.matcher(output()).find());
    Matcher matcher = pattern.matcher(output());
    assertThat(matcher.find()).as("%s in:%n%s%s", regex, output(), errors()).isTrue();
    return matcher.group();
  }

  public String awaitJdbcUrl() throws IOException {
    return awaitOutput("jdbc:sluice://127\\.0\\.0\\.1:\\d+(?=\\s)");
  }

  String awaitBrokerUrl() throws IOException {
    return awaitOutput("tcp://127\\.0\\.0\\.1:\\d+(?=\\s)");
  }

  public void signal(String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  public int awaitExit() throws InterruptedException {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as("has ended").isTrue();
    return process.exitValue();
  }

  /** Waits for it to end with this status and nothing on standard error, and returns its lines. */
  List<String> awaitCleanExit(int status) throws IOException, InterruptedException {
    int actual = awaitExit();
    assertThat(errors()).isEmpty();
    assertThat(actual).isEqualTo(status);
    return output().lines().toList();
  }

  public void type(String text) throws IOException {
    process.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
  }

  void closeInput() throws IOException {
    process.getOutputStream().close();
  }

  public long pid() {
    return process.pid();
  }

  public String output() throws IOException {
    return Files.readString(out);
  }

  public String errors() throws IOException {
    return Files.readString(errors);
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() throws IOException {
    kill();
    Files.delete(out);
    Files.delete(errors);
  }
}
