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
void StreamKeyword() :
{
    final ChangeSelectionSpec written;
}
{
    [
        (
            ( <STREAM> | <ISTREAM> ) { written = ChangeSelectionSpec.ISTREAM; }
        |   <RSTREAM> { written = ChangeSelectionSpec.RSTREAM; }
        |   <IRSTREAM> { written = ChangeSelectionSpec.IRSTREAM; }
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
    AddSelectItem(list) {
        final SqlNode item = list.get(list.size() - 1);
        if (item.getKind() != SqlKind.AS && !(item instanceof SqlIdentifier)) {
            final SqlParserPos pos = item.getParserPosition();
            list.set(
                list.size() - 1,
                SqlStdOperatorTable.AS.createCall(pos, item, new SqlIdentifier(textFrom(first), pos)));
        }
    }
}

JAVACODE String textFrom(Token first) {
    return text.between(first.beginLine, first.beginColumn, token.endLine, token.endColumn);
}
