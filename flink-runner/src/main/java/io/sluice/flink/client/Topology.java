package io.sluice.flink.client;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.cluster.Job;
import io.sluice.core.time.TimePolicy;
import io.sluice.flink.exchange.Parcel;
import io.sluice.flink.exchange.StageRoute;
import io.sluice.flink.format1.Format1Savepoints;
import io.sluice.flink.format1.Format1Shards;
import io.sluice.flink.source.InputType;
import io.sluice.flink.source.SourceRecord;
import io.sluice.flink.task.EntranceOperator;
import io.sluice.flink.task.OperatorMaker;
import io.sluice.flink.task.SinkOperator;
import io.sluice.flink.task.StageOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.Stage;
import io.sluice.planner.stage.StagedPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.MultipleConnectedStreams;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;

/**
 * Lays a staged plan out as Flink operators: a source and an entrance for each stream, the stages,
 * the sink.
 */
final class Topology {
  /** Other sinks write one file, have one client id, or are not known to take several writers. */
  private static final Set<String> SHARED_SINKS = Set.of("kafka", "jdbc", "http");

  private static final String SINK = "sink";

  private final StreamExecutionEnvironment environment;
  private final Job job;
  private final String layoutDigest;
  private final boolean sendsErrors;
  private final Map<String, InputType> types = InputType.all();

  // What is to be built, each stage after those that feed it.
  private final Map<String, List<EntranceOperator.Branch>> branches = new TreeMap<>();
  private final Map<String, StageOperator.Spec> stages = new LinkedHashMap<>();
  private final Map<String, List<String>> feeders = new HashMap<>();

  private final Map<String, SingleOutputStreamOperator<Tuple2<Integer, byte[]>>> built =
      new LinkedHashMap<>();
  private int stagesNamed;

  private Topology(StreamExecutionEnvironment environment, Job job) {
    this.environment = environment;
    this.job = job;
    this.layoutDigest = ((StagedPlan) job.plan()).layout().digest();
    this.sendsErrors =
        job.limits().connectors(Topology.class.getClassLoader()).sink(job.sink()).sendsErrors();
  }

  static StreamGraph build(StreamExecutionEnvironment environment, Job job) {
    new Topology(environment, job).build((StagedPlan) job.plan());
    StreamGraph graph = environment.getStreamGraph();
    Format1Savepoints.allowIn(graph, environment.getConfiguration());
    return graph;
  }

  private void build(StagedPlan plan) {
    int sinkTasks =
        !SHARED_SINKS.contains(job.sink().type())
            ? 1
            : plan.sinkKey().isEmpty() ? tasksOf(plan.last()) : job.parallelism();
    String last =
        lay(
            new PlanNode.Exchange(plan.last(), plan.sinkKey(), false, false),
            new StageRoute(SINK, 0, sinkTasks, plan.sinkKey()));
    branches.forEach(this::addEntrance);
    stages.forEach(
        (name, spec) ->
            add(
                name,
                spec,
                spec.tasks(),
                requireNonNull(feeders.get(name)).stream()
                    .map(feeder -> rows(feeder, name))
                    .toList()));
    DataStream<Tuple2<Integer, byte[]>> written = rows(last, SINK);
    if (sendsErrors) {
      for (SingleOutputStreamOperator<Tuple2<Integer, byte[]>> operator : built.values()) {
        written = written.union(operator.getSideOutput(Parcel.ERRORS));
      }
    }
    add(
        SINK,
        new SinkOperator.Spec(job, plan.columns(), plan.sinkKey(), sinkTasks),
        sinkTasks,
        List.of(written));
  }

  /** Notes the stage before an exchange and all before that, and gives the name of its operator. */
  private String lay(PlanNode.Exchange exchange, StageRoute route) {
    Stage stage = exchange.from();
    if (stage.placement() == Stage.Placement.PARTITIONS) {
      String stream = streamOf(stage);
      branches
          .computeIfAbsent(stream, unused -> new ArrayList<>())
          .add(new EntranceOperator.Branch(exchange, route));
      return entrance(stream);
    }
    String name = "stage " + ++stagesNamed;
    int tasks = tasksOf(stage);
    Map<String, List<Integer>> ports = new LinkedHashMap<>();
    Map<String, StageOperator.Feeder> before = new LinkedHashMap<>();
    List<PlanNode.Exchange> inputs = stage.exchanges();
    for (int port = 0; port < inputs.size(); port++) {
      PlanNode.Exchange input = inputs.get(port);
      String feeder = lay(input, new StageRoute(name, port, tasks, input.key()));
      ports.computeIfAbsent(feeder, unused -> new ArrayList<>()).add(port);
      before.put(
          feeder,
          new StageOperator.Feeder(
              input.from().placement() == Stage.Placement.PARTITIONS
                  ? requireNonNull(job.inputs().get(streamOf(input.from()))).time()
                  : TimePolicy.PROCESSING_TIME,
              tasksOf(input.from())));
    }
    feeders.put(name, List.copyOf(ports.keySet()));
    stages.put(
        name,
        new StageOperator.Spec(
            job,
            sendsErrors,
            stage,
            List.copyOf(ports.values()),
            List.copyOf(before.values()),
            !route.operator().equals(SINK),
            tasks,
            route,
            new Format1Shards(stage, ports.size())));
    return name;
  }

  private void addEntrance(String stream, List<EntranceOperator.Branch> scans) {
    int tasks = tasksOf(scans.get(0).exchange().from());
    Job.Input input = requireNonNull(job.inputs().get(stream));
    built.put(
        entrance(stream),
        environment
            .fromSource(
                typeOf(stream).source(input, job.limits()),
                WatermarkStrategy.noWatermarks(),
                stream,
                TypeInformation.of(SourceRecord.class))
            .uid(uid("source " + stream))
            .setParallelism(tasks)
            .transform(
                entrance(stream),
                Parcel.TYPE,
                new OperatorMaker(new EntranceOperator.Spec(job, sendsErrors, stream, scans)))
            .uid(uid(entrance(stream)))
            .setParallelism(tasks));
  }

  private void add(
      String name,
      OperatorMaker.Spec spec,
      int tasks,
      List<DataStream<Tuple2<Integer, byte[]>>> inputs) {
    KeyedMultipleInputTransformation<Tuple2<Integer, byte[]>> operator =
        new KeyedMultipleInputTransformation<>(
            name, new OperatorMaker(spec), Parcel.TYPE, tasks, Types.INT);
    KeySelector<Tuple2<Integer, byte[]>, Integer> key = record -> record.f0;
    inputs.forEach(
        input -> operator.addInput(input.keyBy(key, Types.INT).getTransformation(), key));
    operator.setUid(uid(name));
    environment.addOperator(operator);
    built.put(name, new MultipleConnectedStreams(environment).transform(operator));
  }

  private DataStream<Tuple2<Integer, byte[]>> rows(String from, String to) {
    return requireNonNull(built.get(from)).getSideOutput(StageRoute.tag(to));
  }

  /** With the layout's digest in every uid, Flink refuses a savepoint that holds other state. */
  private String uid(String operator) {
    return operator + " with layout " + layoutDigest;
  }

  private int tasksOf(Stage stage) {
    boolean one =
        stage.placement() == Stage.Placement.ONE_TASK
            || (stage.placement() == Stage.Placement.PARTITIONS
                && !typeOf(streamOf(stage)).hasPartitions());
    return one ? 1 : job.parallelism();
  }

  private InputType typeOf(String stream) {
    return requireNonNull(types.get(requireNonNull(job.inputs().get(stream)).spec().type()));
  }

  private static String streamOf(Stage stage) {
    return stage.root().scans().get(0).stream().displayName();
  }

  private static String entrance(String stream) {
    return "entrance " + stream;
  }
}
