"""A search endpoint on loopback, with three products."""

from collections import Counter

from tests.mocks import MockServer, Response

PRODUCTS = {"kettle": "Boils water fast.", "mug": "Holds hot tea.", "pot": "Brews loose tea."}
SECRET = "credential-7f3a9c"


class Shop(MockServer):
    """It returns the products that hold the query. `trouble` gives a query's next replies, or a function for all."""

    def __init__(self):
        super().__init__(self.answer)
        self.products, self.trouble = dict(PRODUCTS), {}

    def answer(self, received):
        query = received.params["q"][0]
        trouble = self.trouble.get(query)
        if reply := trouble and (trouble(received) if callable(trouble) else trouble.pop(0)):
            return reply
        found = [name for name, text in self.products.items() if query.split()[0] in f"{name} {text}"]
        return {"results": [{"id": name, "title": name, "text": self.products[name]} for name in found]}

    def file(self, name="shop", **options):
        settings = {"name": name, "engine": "json", "url": self.url + "/?q={{query}}&role={{role}}", "secret": SECRET}
        settings |= {"id_field": "id", "title_field": "title", "text_field": "text", "per_second": 1000, **options}
        return "\n".join(f"{key} = {value!r}" for key, value in settings.items())

    @property
    def asked(self):
        return Counter(each.params["q"][0] for each in self.received)


def broken(received):
    return Response(f"No access for {received.headers['Authorization']}", 403)
