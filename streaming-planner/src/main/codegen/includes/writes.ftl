Statement.Write WriteStatement() :
{
    final Statement.Write statement;
}
{
    (
        statement = InsertStatement()
    |   statement = UpdateStatement()
    |   statement = DeleteStatement()
    |   statement = MergeStatement()
    )
    { return statement; }
}

Statement.Write InsertStatement() :
{
    final SqlIdentifier target;
    final List<String> columns = new ArrayList<String>();
    final List<SqlNodeList> rows = new ArrayList<SqlNodeList>();
    final QuerySyntax query;
}
{
    <INSERT> <INTO> target = CompoundIdentifier()
    [ LOOKAHEAD(<LPAREN> Name()) AddColumnNames(columns) ]
    (
        LOOKAHEAD({ columns.isEmpty() && isWord(1, "DEFAULT") }) AddDefaultRow(rows)
    |   LOOKAHEAD(1) <VALUES> AddInsertedRow(rows) ( <COMMA> AddInsertedRow(rows) )*
    |   LOOKAHEAD(<SELECT> | <WITH> | <LPAREN> | <TABLE>) query = WholeQuery() {
            requireFinite(query.tree().getParserPosition());
            return new Statement.InsertSelect(target.names, columns, query);
        }
    )
    { return new Statement.Insert(target.names, columns, rows, nDynamicParams); }
}

void AddDefaultRow(List<SqlNodeList> rows) : {}
{
    { getNextToken(); } <VALUES> { rows.add(new SqlNodeList(getPos())); }
}

void AddInsertedRow(List<SqlNodeList> rows) :
{
    final Span s;
    final List<SqlNode> values = new ArrayList<SqlNode>();
    SqlNode value;
}
{
    <LPAREN> { s = span(); }
    value = ValueOrDefault() { values.add(value); }
    ( LOOKAHEAD(1) <COMMA> value = ValueOrDefault() { values.add(value); } )*
    <RPAREN> { rows.add(new SqlNodeList(values, s.end(this))); }
}

JAVACODE SqlNode ValueOrDefault() {
    final int next = getToken(2).kind;
    final boolean last =
        next == COMMA || next == RPAREN || next == WHERE || next == WHEN || next == SEMICOLON || next == EOF;
    return last && takeWords("DEFAULT")
        ? SqlStdOperatorTable.DEFAULT.createCall(getPos())
        : Expression(ExprContext.ACCEPT_SUB_QUERY);
}

Statement.Write UpdateStatement() :
{
    final Statement.Target target;
    final List<Statement.Assignment> assignments;
    SqlNode where = null;
}
{
    <UPDATE> target = WriteTarget() assignments = Assignments() [ where = Where() ]
    {
        requireFinite(target.table().getParserPosition());
        return new Statement.Update(target, assignments, where, nDynamicParams);
    }
}

Statement.Write DeleteStatement() :
{
    final Statement.Target target;
    SqlNode where = null;
}
{
    <DELETE> <FROM> target = WriteTarget() [ where = Where() ]
    {
        requireFinite(target.table().getParserPosition());
        return new Statement.Delete(target, where, nDynamicParams);
    }
}

Statement.Write MergeStatement() :
{
    final Statement.Target target;
    final SqlNode source;
    final SqlNode on;
    final List<Statement.MergeClause> clauses = new ArrayList<Statement.MergeClause>();
}
{
    <MERGE> <INTO> target = WriteTarget() <USING> source = TableRef()
    <ON> on = Expression(ExprContext.ACCEPT_SUB_QUERY) ( AddMergeClause(clauses) )+
    {
        requireFinite(source.getParserPosition());
        return new Statement.Merge(target, source, on, clauses, nDynamicParams);
    }
}

void AddMergeClause(List<Statement.MergeClause> clauses) :
{
    SqlNode condition = null;
    final List<Statement.Assignment> assignments;
    final List<String> columns = new ArrayList<String>();
    final List<SqlNodeList> rows = new ArrayList<SqlNodeList>();
}
{
    <WHEN>
    (
        <MATCHED> [ <AND> condition = Expression(ExprContext.ACCEPT_SUB_QUERY) ] <THEN>
        (
            <UPDATE> assignments = Assignments()
            { clauses.add(new Statement.MergeClause.ThenUpdate(condition, assignments)); }
        |   <DELETE> { clauses.add(new Statement.MergeClause.ThenDelete(condition)); }
        )
    |   <NOT> <MATCHED> [ <AND> condition = Expression(ExprContext.ACCEPT_SUB_QUERY) ] <THEN> <INSERT>
        (
            LOOKAHEAD({ isWord(1, "DEFAULT") }) AddDefaultRow(rows)
        |   [ AddColumnNames(columns) ] <VALUES> AddInsertedRow(rows)
        )
        { clauses.add(new Statement.MergeClause.ThenInsert(condition, columns, rows.get(0))); }
    )
}

Statement.Target WriteTarget() :
{
    final SqlIdentifier table;
    SqlIdentifier alias = null;
}
{
    table = CompoundIdentifier() [ [ <AS> ] alias = SimpleIdentifier() ]
    { return new Statement.Target(table, alias); }
}

List<Statement.Assignment> Assignments() :
{
    final List<Statement.Assignment> assignments = new ArrayList<Statement.Assignment>();
}
{
    <SET> AddAssignment(assignments) ( LOOKAHEAD(1) <COMMA> AddAssignment(assignments) )*
    { return assignments; }
}

void AddAssignment(List<Statement.Assignment> assignments) :
{
    final SqlIdentifier column;
    final SqlNode value;
}
{
    column = CompoundIdentifier() <EQ> value = ValueOrDefault()
    { assignments.add(new Statement.Assignment(column, value)); }
}

JAVACODE void requireFinite(SqlParserPos pos) {
    if (mode != null) {
        throw SqlText.unsupported(
            pos,
            "a continuous query never ends; to write its rows somewhere, use CREATE QUERY name AS"
                + " INSERT INTO target SELECT STREAM ...");
    }
}

Statement TruncateStatement() :
{
    final SqlIdentifier table;
}
{
    <TRUNCATE> [ <TABLE> ] table = CompoundIdentifier() { return new Statement.Truncate(table.names); }
}

/** The lock is on all tables, so the names after OF add nothing. */
boolean ForUpdate(QuerySyntax query) : {}
{
    <FOR> <UPDATE> {
        if (query.continuous()) {
            throw SqlText.unsupported(getPos(), "FOR UPDATE is for a plain SELECT, which ends");
        }
    }
    [ <OF> CompoundIdentifier() ( <COMMA> CompoundIdentifier() )* ]
    { return true; }
|   { return false; }
}

Statement TransactionStatement() : {}
{
    ( <BEGIN> [ <WORK> | <TRANSACTION> ] | <START> <TRANSACTION> ) { return new Statement.Begin(); }
|   <COMMIT> [ <WORK> | <TRANSACTION> ] { return new Statement.Commit(); }
|   <ROLLBACK> [ <WORK> | <TRANSACTION> ] [ LOOKAHEAD(1) <TO> { refuseSavepoint(); } ]
    { return new Statement.Rollback(); }
|   ( <SAVEPOINT> | <RELEASE> ) { return refuseSavepoint(); }
}

JAVACODE Statement refuseSavepoint() {
    throw SqlText.unsupported(
        getPos(), "there are no savepoints; a statement that fails changes nothing, and ROLLBACK undoes all");
}
