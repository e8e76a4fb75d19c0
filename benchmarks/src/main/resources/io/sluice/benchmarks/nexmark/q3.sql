-- Who sells in one category in three states?
SELECT p.name, p.city, p.state, a.id
FROM auction a JOIN person p ON p.id = a.seller
WHERE a.category = 10 AND p.state IN ('CA', 'ID', 'OR')
