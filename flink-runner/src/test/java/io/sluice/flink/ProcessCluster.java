package io.sluice.flink;

import io.sluice.tck.outside.Ports;
import io.sluice.tck.process.Child;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A job manager and its task managers, each a process on loopback that has Flink's jars alone. */
final class ProcessCluster implements AutoCloseable {
  private static final Pattern FLINKS_OWN =
      Pattern.compile(
          ".*[/\\\\](flink-(?!runner|connector-kafka)|slf4j|kryo|minlog|reflectasm|objenesis|commons-|snakeyaml-engine|snappy|lz4|javassist|jsr305|async-profiler|asm)[^/\\\\]*\\.jar");

  private final Path directory;
  private final List<String> jvmFlags;
  private final int restPort = Ports.free();
  private final Child jobManager;
  private final Deque<Child> taskManagers = new ArrayDeque<>();

  ProcessCluster(Path directory, int slotsEach, List<String> jvmFlags) throws IOException {
    this.jvmFlags = jvmFlags;
    this.directory = directory;
    // With no launcher script to work them out, every memory size must be given.
    Files.writeString(
        directory.resolve("config.yaml"),
        """
        jobmanager.rpc.address: 127.0.0.1
        jobmanager.rpc.port: %d
        jobmanager.bind-host: 127.0.0.1
        rest.address: 127.0.0.1
        rest.bind-address: 127.0.0.1
        rest.port: %d
        taskmanager.host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        taskmanager.numberOfTaskSlots: %d
        taskmanager.cpu.cores: 1
        taskmanager.memory.task.heap.size: 768m
        taskmanager.memory.task.off-heap.size: 0m
        taskmanager.memory.framework.heap.size: 128m
        taskmanager.memory.framework.off-heap.size: 128m
        taskmanager.memory.managed.size: 0m
        taskmanager.memory.network.min: 128m
        taskmanager.memory.network.max: 128m
        taskmanager.memory.jvm-metaspace.size: 512m
        taskmanager.memory.jvm-overhead.min: 192m
        taskmanager.memory.jvm-overhead.max: 192m
        heartbeat.interval: 1s
        io.tmp.dirs: %s
        web.tmpdir: %<s
        """
            .formatted(Ports.free(), restPort, slotsEach, directory));
    jobManager = start(StandaloneSessionClusterEntrypoint.class);
    jobManager.awaitOutput("Rest endpoint listening");
  }

  String url() {
    return "http://127.0.0.1:" + restPort;
  }

  void startTaskManager() throws IOException {
    taskManagers.add(start(TaskManagerRunner.class));
    taskManagers.getLast().awaitOutput("Successful registration at resource manager");
  }

  List<Child> processes() {
    return Stream.concat(Stream.of(jobManager), taskManagers.stream()).toList();
  }

  /** The oldest, as with {@code kill -9}. */
  void killTaskManager() throws IOException {
    taskManagers.remove().close();
  }

  @Override
  public void close() throws IOException {
    while (!taskManagers.isEmpty()) {
      killTaskManager();
    }
    jobManager.close();
  }

  private Child start(Class<?> main) throws IOException {
    String classpath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(FLINKS_OWN.asMatchPredicate())
            .collect(Collectors.joining(File.pathSeparator));
    List<String> arguments = new ArrayList<>(jvmFlags);
    arguments.addAll(
        List.of(
            "-Dorg.slf4j.simpleLogger.logFile=System.out",
            "-cp",
            classpath,
            main.getName(),
            "--configDir",
            directory.toString()));
    return Child.java(directory, arguments);
  }
}
