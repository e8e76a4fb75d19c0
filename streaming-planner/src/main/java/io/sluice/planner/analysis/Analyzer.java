package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.ColumnOrigin;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.Functions;
import io.sluice.planner.parser.StatementParser;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.types.SluiceConformance;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.jspecify.annotations.Nullable;

/** Validates one query with Calcite and converts it to relational algebra, optimising nothing. */
public final class Analyzer {
  private static final SluiceTypeFactory TYPES = SluiceTypeFactory.INSTANCE;

  private static final SqlValidator.Config VALIDATION =
      SqlValidator.Config.DEFAULT
          .withConformance(SluiceConformance.INSTANCE)
          .withIdentifierExpansion(true)
          .withDefaultNullCollation(NullCollation.LAST)
          .withTypeCoercionFactory(Coercions::new)
          .withTypeCoercionRules(Coercions.CASTS)
          // Rewriting COALESCE to CASE repeats operands, which doubles the work at each level.
          .withCallRewrite(false);

  /** Simplifying would reorder conditions, and so move a division ahead of its guard. */
  private static final SqlToRelConverter.Config CONVERSION =
      SqlToRelConverter.config()
          .withExpand(false)
          .withTrimUnusedFields(false)
          .withDecorrelationEnabled(false)
          .withRemoveSortInSubQuery(true)
          .withInSubQueryThreshold(Integer.MAX_VALUE)
          .withRelBuilderConfigTransform(
              config ->
                  config
                      .withSimplify(false)
                      .withBloat(-1)
                      .withAggregateUnique(true)
                      .withPruneInputOfAggregate(false));

  /** A tool wraps a sorted query in another, and its user expects the order to stay. */
  private static final SqlToRelConverter.Config FINITE_CONVERSION =
      CONVERSION
          .withRemoveSortInSubQuery(false)
          .addRelBuilderConfigTransform(config -> config.withPushJoinCondition(false));

  /**
   * Nothing here uses what filters imply, and Calcite refuses to work it out for some that are
   * valid.
   */
  private static final class NoPredicates extends RelMetadataQuery {
    @Override
    public RelOptPredicateList getPulledUpPredicates(RelNode rel) {
      return RelOptPredicateList.EMPTY;
    }
  }

  private final QueryRewriter rewriter;
  private final CalciteCatalogReader reader;
  private final SqlValidator validator;
  private final SqlNode validated;

  /** A continuous query is {@code outermost} if a client reads it, and not another query. */
  public Analyzer(
      SqlNode query,
      boolean outermost,
      Parameters parameters,
      StreamCatalog catalog,
      Functions functions) {
    this(query, outermost, new QueryRewriter(catalog, functions, parameters, false));
  }

  private Analyzer(SqlNode query, boolean outermost, QueryRewriter rewriter) {
    this.rewriter = rewriter;
    SqlNode rewritten = rewriter.rewrite(query, outermost);
    reader = catalogReader(rewriter.tables());
    validator = new Validator(reader, VALIDATION);
    try {
      validated = validator.validate(rewritten);
    } catch (CalciteContextException e) {
      throw ValidationErrors.restate(e, rewriter.tables());
    }
  }

  /** Validates a plain SELECT, in which no SELECT has Esper's rules for the outermost one. */
  public static Analyzer finite(
      SqlNode query, Parameters parameters, StreamCatalog catalog, Functions functions) {
    return new Analyzer(query, false, new QueryRewriter(catalog, functions, parameters, true));
  }

  /** Validates a query whose parameters have no values yet. */
  public static Analyzer withOpenParameters(
      QuerySyntax query, StreamCatalog catalog, Functions functions) {
    Function<Parameters, Analyzer> analysis =
        parameters ->
            query.continuous()
                ? new Analyzer(query.tree(), true, parameters, catalog, functions)
                : finite(query.tree(), parameters, catalog, functions);
    try {
      return analysis.apply(Parameters.OPEN);
    } catch (SluiceException | UnsupportedOperationException e) {
      // Calcite refuses a parameter whose type its place does not tell, and fails on one in a CASE
      // that it has not typed yet. Any other error recurs.
      List<Constant> untyped =
          Collections.nCopies(query.parameterCount(), new Constant(DataType.ANY, null));
      return analysis.apply(Parameters.of(untyped));
    }
  }

  public List<StreamSchema> streams() {
    return rewriter.tables().stream().map(StreamTable::stream).toList();
  }

  public List<Field> columns() {
    return SluiceTypeFactory.fields(validator.getValidatedNodeType(validated)).stream()
        .map(RepeatedLabels::asWritten)
        .toList();
  }

  /** One for each of the {@link #columns}. */
  public List<ColumnOrigin> origins() {
    return validator.getFieldOrigins(validated).stream().map(this::origin).toList();
  }

  /** The path is that of a column: its schema, Calcite's name for its table, and its own. */
  private ColumnOrigin origin(@Nullable List<String> path) {
    return rewriter.tables().stream()
        .filter(
            table ->
                path != null
                    && path.size() > 2
                    && path.get(0).equals(table.stream().schema())
                    && path.get(1).equals(table.tableName()))
        .findFirst()
        .map(table -> new ColumnOrigin(table.stream().schema(), table.stream().name()))
        .orElse(ColumnOrigin.NONE);
  }

  /** The type that each open parameter's place suggests, or ANY. */
  public List<DataType> parameterTypes(int count) {
    List<DataType> types = new ArrayList<>(Collections.nCopies(count, DataType.ANY));
    validated.accept(
        new SqlBasicVisitor<@Nullable Void>() {
          @Override
          public @Nullable Void visit(SqlDynamicParam parameter) {
            RelDataType type = validator.getValidatedNodeTypeIfKnown(parameter);
            if (type != null) {
              types.set(parameter.getIndex(), SluiceTypeFactory.toSluice(type));
            }
            return null;
          }
        });
    return types;
  }

  public Algebra toAlgebra() {
    RelOptCluster cluster =
        RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), new RexBuilder(TYPES));
    cluster.setMetadataQuerySupplier(NoPredicates::new);
    cluster.invalidateMetadataQuery();
    TimeFields times =
        new TimeFields(
            derived ->
                new Analyzer(
                        StatementParser.storedQuery(requireNonNull(derived.query())).tree(),
                        false,
                        rewriter.another())
                    .toAlgebra()
                    .root());
    SqlToRelConverter converter =
        new SubqueryConverter(
            validator, reader, cluster, rewriter.isFinite() ? FINITE_CONVERSION : CONVERSION);
    return rewriter.algebra(times.read(converter.convertQuery(validated, false, true).project()));
  }

  private static CalciteCatalogReader catalogReader(List<StreamTable> tables) {
    CalciteSchema root = CalciteSchema.createRootSchema(false, false);
    for (StreamTable table : tables) {
      CalciteSchema schema = root.getSubSchema(table.stream().schema(), true);
      (schema == null ? root.add(table.stream().schema(), new AbstractSchema()) : schema)
          .add(table.tableName(), table);
    }
    return new CalciteCatalogReader(
        root,
        List.of(),
        TYPES,
        CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false"));
  }
}
