QuerySyntax WholeQuery() :
{
    final Token first = getToken(1);
    final SqlNode query;
}
{
    query = OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY)
    { return new QuerySyntax(query, textFrom(first), mode, nDynamicParams); }
}

/** Takes STREAM before Calcite does: it applies to the whole statement, not to one SELECT. */
void StreamKeyword(List<SqlLiteral> keywords) :
{
    final ChangeSelectionSpec written;
}
{
    [
        LOOKAHEAD(1)
        (
            ( <STREAM> | <ISTREAM> ) { written = ChangeSelectionSpec.ISTREAM; }
        |   <RSTREAM> { written = ChangeSelectionSpec.RSTREAM; }
        |   <IRSTREAM> {
                written = ChangeSelectionSpec.IRSTREAM;
                keywords.add(SqlSelectKeyword.STREAM.symbol(getPos()));
            }
        )
        { mode = QuerySyntax.combine(mode, written, getPos()); }
    ]
}

/** An expression with no alias is labelled with its source text. */
void AddLabelledSelectItem(List<SqlNode> list) :
{
    final Token first = getToken(1);
}
{
    LOOKAHEAD({
        (getToken(1).kind == STAR
            && (getToken(2).kind == EXCEPT || getToken(2).kind == REPLACE) && getToken(3).kind == LPAREN)
        || (getToken(2).kind == DOT && getToken(3).kind == STAR
            && (getToken(4).kind == EXCEPT || getToken(4).kind == REPLACE) && getToken(5).kind == LPAREN)
    })
    AddEditedStar(list)
|
    LOOKAHEAD({ true }) AddSelectItem(list) {
        final SqlNode item = list.get(list.size() - 1);
        if (item.getKind() != SqlKind.AS && !(item instanceof SqlIdentifier)) {
            final SqlParserPos pos = item.getParserPosition();
            list.set(
                list.size() - 1,
                SqlStdOperatorTable.AS.createCall(pos, item, new SqlIdentifier(textFrom(first), pos)));
        }
    }
}

/** A star with EXCEPT (name, ...), REPLACE (value AS name, ...) or both. */
void AddEditedStar(List<SqlNode> list) :
{
    final SqlParserPos pos = nextPos();
    final List<String> star = new ArrayList<String>();
    final SqlNodeList dropped = new SqlNodeList(pos);
    final SqlNodeList replaced = new SqlNodeList(pos);
    SqlIdentifier name;
    SqlNode value;
}
{
    [ LOOKAHEAD(1) name = SimpleIdentifier() <DOT> { star.add(name.getSimple()); } ]
    <STAR> { star.add(""); }
    [
        LOOKAHEAD(1) <EXCEPT> <LPAREN> name = CompoundIdentifier() { dropped.add(name); }
        ( LOOKAHEAD(1) <COMMA> name = CompoundIdentifier() { dropped.add(name); } )*
        <RPAREN>
    ]
    [
        LOOKAHEAD(1) <REPLACE> <LPAREN>
        value = Expression(ExprContext.ACCEPT_SUB_QUERY) <AS> name = SimpleIdentifier()
        { replaced.add(SqlStdOperatorTable.AS.createCall(name.getParserPosition(), value, name)); }
        (
            LOOKAHEAD(1) <COMMA>
            value = Expression(ExprContext.ACCEPT_SUB_QUERY) <AS> name = SimpleIdentifier()
            { replaced.add(SqlStdOperatorTable.AS.createCall(name.getParserPosition(), value, name)); }
        )*
        <RPAREN>
    ]
    {
        list.add(
            io.sluice.planner.statement.EditedStar.OPERATOR.createCall(
                pos, new SqlIdentifier(star, pos), dropped, replaced));
    }
}

JAVACODE String textFrom(Token first) {
    return text.between(first.beginLine, first.beginColumn, token.endLine, token.endColumn);
}

/** What follows a name in FROM: a table function's arguments, or hints, filters and data windows. */
SqlNode WindowedStream(SqlIdentifier name) :
{
    final SqlNode call;
    SqlNode stream = name;
    final List<SqlNode> filters = new ArrayList<SqlNode>();
    final List<SqlNode> windows = new ArrayList<SqlNode>();
}
{
    LOOKAHEAD(<LPAREN> (<TABLE> | <LPAREN> <SELECT> | SimpleIdentifier() <NAMED_ARGUMENT_ASSIGNMENT>))
    call = ImplicitTableFunctionCallArgs(name) { return call; }
|
    (
        stream = TableHints(name) [ AddFilters(filters) ] ( AddDataWindow(windows) )*
    |   ( AddFilters(filters) | AddDataWindow(windows) ) ( AddDataWindow(windows) )*
        [ stream = TableHints(name) ]
    )
    {
        if (filters.isEmpty() && windows.isEmpty()) {
            return stream;
        }
        final SqlParserPos pos = name.getParserPosition();
        return WindowedStream.OPERATOR.createCall(
            pos, stream, new SqlNodeList(filters, pos), new SqlNodeList(windows, pos));
    }
}

void AddFilters(List<SqlNode> filters) : {}
{
    <LPAREN> [ AddDataWindowArgument(filters) ( <COMMA> AddDataWindowArgument(filters) )* ] <RPAREN>
}

/** A query that names a data window is continuous. */
void AddDataWindow(List<SqlNode> windows) :
{
    final SqlIdentifier name;
    final List<SqlNode> arguments = new ArrayList<SqlNode>();
}
{
    <HASH> name = SimpleIdentifier()
    [
        LOOKAHEAD(<LPAREN>) <LPAREN>
        [ AddDirectedArgument(arguments) ( <COMMA> AddDirectedArgument(arguments) )* ]
        <RPAREN>
    ]
    {
        mode = QuerySyntax.combine(mode, ChangeSelectionSpec.ISTREAM, getPos());
        windows.add(
            createCall(
                name, name.getParserPosition(), SqlFunctionCategory.USER_DEFINED_FUNCTION, null, arguments));
    }
}

/** An argument of a data window, which as a key of #sort may have a direction. */
void AddDirectedArgument(List<SqlNode> arguments) : {}
{
    AddDataWindowArgument(arguments)
    [
        <ASC>
    |   <DESC> {
            arguments.add(SqlStdOperatorTable.DESC.createCall(getPos(), arguments.remove(arguments.size() - 1)));
        }
    ]
}

/** FILL is no keyword, since nothing else can follow the entries of GROUP BY as a call. */
void AddFill(List<SqlNode> groups) :
{
    final Span s;
    final SqlNode how;
}
{
    [
        LOOKAHEAD({ getToken(1).kind == IDENTIFIER && getToken(1).image.equalsIgnoreCase("FILL") })
        <IDENTIFIER> { s = span(); } <LPAREN> how = Expression(ExprContext.ACCEPT_NON_QUERY) <RPAREN>
        { groups.add(WindowClauses.FILL.createCall(s.end(this), how)); }
    ]
}

/** An expression, or a period such as "1 min 30 sec" as a list of amounts and units. */
void AddDataWindowArgument(List<SqlNode> arguments) :
{
    final List<SqlNode> period = new ArrayList<SqlNode>();
    SqlNode part;
}
{
    LOOKAHEAD(UnsignedNumericLiteral() <IDENTIFIER>)
    (
        part = UnsignedNumericLiteral() { period.add(part); }
        part = SimpleIdentifier() { period.add(part); }
    )+
    { arguments.add(new SqlNodeList(period, period.get(0).getParserPosition())); }
|
    AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
}

void AddAtTimeZone(List<Object> list, ExprContext exprContext, Span s) : {}
{
    <AT> <TIME> <ZONE> {
        checkNonQueryExpression(exprContext);
        list.add(
            new SqlParserUtil.ToTreeListItem(io.sluice.planner.function.BuiltInFunctions.AT_TIME_ZONE, getPos()));
    }
    AddExpression2b(list, ExprContext.ACCEPT_SUB_QUERY)
}
