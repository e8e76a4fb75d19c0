package io.sluice.planner.types;

import io.sluice.core.spi.DataType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.util.Litmus;

/** One of Sluice's types as the target of a CAST. */
public final class DeclaredTypeSpec extends SqlTypeNameSpec {
  private final DataType type;

  public DeclaredTypeSpec(DataType type, SqlParserPos position) {
    super(new SqlIdentifier(type.toString(), position), position);
    this.type = type;
  }

  @Override
  public RelDataType deriveType(SqlValidator validator) {
    return SluiceTypeFactory.INSTANCE.toCalcite(type);
  }

  @Override
  public void unparse(SqlWriter writer, int leftPrecedence, int rightPrecedence) {
    writer.literal(type.toString());
  }

  @Override
  public boolean equalsDeep(SqlTypeNameSpec other, Litmus litmus) {
    return (other instanceof DeclaredTypeSpec declared && declared.type.equals(type))
        ? litmus.succeed()
        : litmus.fail("{} != {}", this, other);
  }
}
