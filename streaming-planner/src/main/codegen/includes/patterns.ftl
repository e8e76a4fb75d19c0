/** Esper's {@code pattern [...]}, whose words PatternTokens has marked. It makes a query continuous. */
SqlNode EventPatternSource() :
{
    final SqlParserPos pos;
    final SqlNode pattern;
    final List<SqlNode> windows = new ArrayList<SqlNode>();
}
{
    <PATTERN> { pos = getPos(); } <LBRACKET> pattern = FollowedByPattern() <RBRACKET>
    ( AddDataWindow(windows) )*
    {
        mode = QuerySyntax.combine(mode, ChangeSelectionSpec.ISTREAM, pos);
        final SqlNode source = PatternSyntax.SOURCE.createCall(pos, pattern);
        return windows.isEmpty()
            ? source
            : WindowedStream.OPERATOR.createCall(
                pos, source, new SqlNodeList(pos), new SqlNodeList(windows, pos));
    }
}

<#list [["FollowedBy", "LAMBDA", "FOLLOWED_BY", "Or"], ["Or", "OR", "OR", "And"], ["And", "AND", "AND", "Repeated"]] as level>
SqlNode ${level[0]}Pattern() :
{
    final List<SqlNode> operands = new ArrayList<SqlNode>();
    SqlNode operand;
}
{
    operand = ${level[3]}Pattern() { operands.add(operand); }
    ( <${level[1]}> operand = ${level[3]}Pattern() { operands.add(operand); } )*
    { return PatternSyntax.chain(EventPattern.Kind.${level[2]}, operands); }
}

</#list>
SqlNode RepeatedPattern() :
{
    SqlNodeList bounds = null;
    final SqlNode body;
    SqlNode until = null;
}
{
    [ bounds = RepeatBounds() ] body = PrefixedPattern()
    [ <UNTIL> until = PrefixedPattern() ]
    { return PatternSyntax.repeated(body, bounds, until); }
}

/** One number, or two of which either may be missing. */
SqlNodeList RepeatBounds() :
{
    final SqlNodeList bounds;
    SqlNode bound = null;
}
{
    <LBRACKET> { bounds = new SqlNodeList(getPos()); }
    (
        bound = UnsignedNumericLiteral() { bounds.add(bound); bound = null; }
        [ <COLON> [ bound = UnsignedNumericLiteral() ] { bounds.add(bound); } ]
    |   <COLON> bound = UnsignedNumericLiteral() { bounds.add(null); bounds.add(bound); }
    )
    <RBRACKET> { return bounds; }
}

SqlNode PrefixedPattern() :
{
    final EventPattern.Kind kind;
    final SqlParserPos pos;
    final List<SqlNode> keys = new ArrayList<SqlNode>();
    SqlNodeList bounds = null;
    final SqlNode operand;
}
{
    (
        <NOT> { pos = getPos(); kind = EventPattern.Kind.NOT; }
    |   <EVERY> { pos = getPos(); }
        (
            <MINUS> <DISTINCT> AddFilters(keys) { kind = EventPattern.Kind.EVERY_DISTINCT; }
        |   { kind = EventPattern.Kind.EVERY; }
        )
    )
    [ bounds = RepeatBounds() ] operand = GuardedPattern()
    {
        return PatternSyntax.of(
            kind, pos, PatternSyntax.repeated(operand, bounds, null), new SqlNodeList(keys, pos));
    }
|
    operand = GuardedPattern() { return operand; }
}

SqlNode GuardedPattern() :
{
    SqlNode pattern;
    SqlNode period;
    SqlIdentifier tag = null;
    final SqlIdentifier stream;
    final List<SqlNode> filters = new ArrayList<SqlNode>();
}
{
    (
        <LPAREN> pattern = FollowedByPattern() <RPAREN>
    |   LOOKAHEAD(<IDENTIFIER> <COLON>) period = TimerPeriod("interval")
        { pattern = PatternSyntax.of(EventPattern.Kind.INTERVAL, period.getParserPosition(), period); }
    |   [ LOOKAHEAD(2) tag = SimpleIdentifier() <EQ> ] stream = CompoundTableIdentifier()
        [ AddFilters(filters) ]
        {
            final SqlParserPos pos = stream.getParserPosition();
            pattern = PatternSyntax.of(EventPattern.Kind.FILTER, pos, stream, new SqlNodeList(filters, pos), tag);
        }
    )
    [
        <WHERE> period = TimerPeriod("within")
        { pattern = PatternSyntax.of(EventPattern.Kind.WITHIN, period.getParserPosition(), pattern, period); }
    ]
    { return pattern; }
}

SqlNode TimerPeriod(String name) :
{
    final Token first = getToken(1);
    final List<SqlNode> arguments = new ArrayList<SqlNode>();
}
{
    <IDENTIFIER> <COLON> <IDENTIFIER> { PatternSyntax.requireTimer(first.image, token.image, name, getPos()); }
    <LPAREN> AddDataWindowArgument(arguments) <RPAREN>
    { return arguments.get(0); }
}

/** What may follow ONE ROW PER MATCH. */
SqlLiteral ShowTimeoutMatches() :
{
    final Token first;
}
{
    <SHOW> first = <IDENTIFIER> <IDENTIFIER> {
        if (!first.image.equalsIgnoreCase("timeout") || !token.image.equalsIgnoreCase("matches")) {
            throw SqlText.syntaxError(getPos(), "write SHOW TIMEOUT MATCHES");
        }
        return new PatternSyntax.TimeoutMatches(getPos());
    }
}

/** Esper's output clause, whose first word PatternTokens has reserved. It makes a query continuous. */
void AddOutputClause(List<SqlNode> hints) :
{
    final SqlParserPos pos;
    String which = "";
    final List<SqlNode> amount = new ArrayList<SqlNode>();
}
{
    <EVERY> { pos = getPos(); } [ <IDENTIFIER> { which = token.image; } ] <EVERY> AddDataWindowArgument(amount)
    {
        mode = QuerySyntax.combine(mode, ChangeSelectionSpec.ISTREAM, pos);
        hints.add(OutputSyntax.OPERATOR.createCall(pos, SqlLiteral.createCharString(which, pos), amount.get(0)));
    }
}
